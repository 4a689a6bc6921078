# Makes the file that measure.yaml compresses, results/input/table.csv: the same bytes everywhere.
steps:
  space:
    stage: load
    model:
      options:
        region: [north, east, south, west]
        service: [search, checkout, images, accounts, billing]
        day: {first: 1, last: 31, step: 1}
        hour: {first: 0, last: 23, step: 1}
        cached: optional
        mobile: optional
  table:
    stage: synthesize
    from: space
    target: milliseconds
    formula: floor(400 + 90 * hour * mobile - 250 * cached + (day * hour * 7919) % 97) / 10
