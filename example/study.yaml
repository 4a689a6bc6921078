# Run it with `knobwise run study.yaml`. Then change a number below and run it again: only the
# cells that depend on it are computed. `knobwise help STAGE` lists a stage's parameters.
name: zstd
question: Which sampler and which encoding learn the most about zstd from few measurements?
steps:
  # A feature model, and a real measurement of each of its configurations (see measure.yaml).
  data:
    stage: load
    model: zstd.yaml
    measurements: measurements.csv
    target: output_size # or cpu_time, or peak_memory

  # Sample the switches and the numeric options apart, and combine the samples.
  switches: {stage: sample, from: data, options: binary, method: option-wise}
  knobs:
    stage: sample
    from: data
    options: numeric
    sweep: # a cell for each combination
      method: [random, diversified-distance]
      size: [15, 40]
      seed: {first: 0, last: 4}
  joined: {stage: cartesian-join, from: [switches, knobs]}

  # Does a forest predict the other configurations better from numbers or from one-hot columns?
  features:
    stage: encode
    from: joined
    sweep: {encoding: [numeric, one-hot]}
  forest: {stage: learn, from: features, method: random-forest, trees: 100}
  error: {stage: score, from: forest}
  encodings:
    about: Which encoding gives the smaller prediction error?
    stage: rank
    from: error
    metric: mape
    compare: features.encoding
    average: knobs.method
    within: knobs.size

  # Which corners of the space are exceptional, and does a sample show the same ones?
  # `knobwise show study.yaml corners` prints them.
  corners: {stage: discover, from: data, method: search, subgroups: 3}
  found: {stage: discover, from: joined, method: search, subgroups: 3}
  pairs: {stage: match, from: [found, corners]}
  agreement: {stage: score, from: pairs, threshold: 0.9}
  samplers:
    about: Which sampler shows the exceptional corners better?
    stage: rank
    from: agreement
    metric: f1
    compare: knobs.method
    within: knobs.size
