# Measures zstd in every configuration; measurements.csv came from here. It needs `zstd` and takes
# a few minutes:
#
#   knobwise run input.yaml
#   knobwise run measure.yaml
#   cp results/measure/measured.csv measurements.csv
steps:
  space: {stage: load, model: zstd.yaml}
  measured:
    stage: measure
    from: space
    command:
      - zstd
      - -{level}
      - --zstd=wlog={window_log},mml={min_match}
      - "{long?--long}"
      - --{row_finder?|no-}row-match-finder
      - --{literals?|no-}compress-literals
      - --{checksum?|no-}check
      - --single-thread
      - --stdout
      - results/input/table.csv
    files: [results/input/table.csv]
    repeat: 3
    timeout: 30s
    target: cpu_time
