# The options of the zstd compressor that this example varies: 864 valid configurations.
name: zstd
options:
  level: {first: 1, last: 13, step: 2}
  window_log: [14, 17, 21]
  min_match: [4, 5, 6]
  long: optional # long-distance matching
  row_finder: optional # the row-based match finder
  literals: optional # entropy coding of literals
  checksum: optional
constraints:
  - not row_finder or level >= 5 # the lower levels search in other ways
