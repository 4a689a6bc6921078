# Should numeric options be sampled, and learnt, as numbers or one-hot?
# The design of the thesis on encodings; docs/replication-encodings.md has the results.
params:
  root: data                   # holds distance-based/, evolution/ and tables/
  seeds: {first: 0, last: 4}   # of the random samples
  forest_seeds: {first: 0, last: 7}
  tuning_repeats: 8            # forest seeds inside the cross-validation
  categories: [space.encoding, features.encoding]
steps:
  data:
    stage: load
    sweep:
      - {name: 7z, measurements: $root/tables/7z.csv, ignore: root, target: Performance-}
      - {name: HSMGP, measurements: $root/tables/hsmgp_AllNumeric.csv, target: performance}
      - name: Dune
        model: $root/distance-based/Dune/FeatureModel.xml
        measurements: $root/distance-based/Dune/measurements.xml
        target: Performance
      - name: JavaGC
        model: $root/distance-based/JavaGC/FeatureModel.xml
        measurements: $root/distance-based/JavaGC/measurements.tar.gz
        target: GC Time
      - name: brotli
        model: $root/evolution/brotli/FeatureModel.xml
        measurements: $root/evolution/brotli/measurements.csv
        where: revision == "1.0.7"
        target: [performance, size, memory, energy]
      - name: lrzip
        model: $root/evolution/lrzip/FeatureModel.xml
        measurements: $root/evolution/lrzip/measurements.csv
        where: revision == "631"
        target: [performance, size, cpu]
      - name: MySQL
        model: $root/evolution/MySQL/FeatureModel.xml
        measurements: $root/evolution/MySQL/measurements.csv
        where: revision == "8.0.17"
        target: [performance, cpu]
      - name: OpenVPN
        model: $root/evolution/OpenVPN/FeatureModel.xml
        measurements: $root/evolution/OpenVPN/measurements.csv
        where: revision == "2.4.6"
        target: performance
        keep_binary: cipher
      - name: PostgreSQL
        model: $root/evolution/PostgreSQL/FeatureModel.xml
        measurements: $root/evolution/PostgreSQL/measurements.csv
        where: revision == "11.2"
        target: [performance, cpu]
      - name: VP8
        model: $root/evolution/VP8/FeatureModel.xml
        measurements: $root/evolution/VP8/measurements.csv
        where: revision == "v1.8.0"
        target: [performance, size, energy, cpu]
      - name: VP9
        model: $root/evolution/VP9/FeatureModel.xml
        measurements: $root/evolution/VP9/measurements.csv
        where: revision == "v1.8.0"
        target: [performance, size, cpu]
      - {method: built-in, name: [dataset-1, dataset-3], target: [bell, bell_tailed, bulks, dumbbell]}
      - {method: built-in, name: dataset-2, target: [bell, bell_tailed, bulks, irregular]}
      - {method: built-in, name: [dataset-4, dataset-5], target: [bell, dumbbell, irregular]}
      - {method: built-in, name: dataset-6, target: [bell, bulks, dumbbell]}

  # Random samples are as large as the option-wise ones, in either encoding.
  one_hot: {stage: encode, from: data, encoding: one-hot}
  switch_size: {stage: sample, from: one_hot, options: binary, method: option-wise}
  knob_size: {stage: sample, from: one_hot, options: numeric, method: option-wise}

  # Sample the binary and the numeric options apart, and join every pair of samples.
  space:
    stage: encode
    from: data
    sweep: {encoding: [numeric, one-hot]}
  switches:
    stage: sample
    from: space
    options: binary
    sweep:
      - {method: [option-wise, t-option-wise]}
      - {method: [random, distance], size: {as: switch_size}, seed: $seeds}
  knobs:
    stage: sample
    from: space
    options: numeric
    sweep:
      - when: {space.encoding: numeric}
        method: [one-factor-at-a-time, plackett-burman, box-behnken, central-composite]
      - when: {space.encoding: one-hot}
        method: [option-wise, t-option-wise]
      - {when: {space.encoding: one-hot}, method: distance, size: {as: knob_size}, seed: $seeds}
      - {method: random, size: {as: knob_size}, seed: $seeds}
  joined: {stage: cartesian-join, from: [switches, knobs]}
  features:
    stage: encode
    from: joined
    sweep: {encoding: [numeric, one-hot]}

  # Tune once for each system, property and category, as the thesis does.
  searched:
    stage: tune
    from: features
    method: random-forest
    repeats: $tuning_repeats
    grid:
      max_depth: [5, 10, 20, none]
      max_features: [all, sqrt, log2]
      min_samples_leaf: [0.001, 0.003, 0.005]
      trees: [100, 200, 400]
  tuned:
    stage: tune
    from: searched
    within: [data.name, data.target, space.encoding, features.encoding]
    average: [switches.seed, knobs.seed]
  forest:
    stage: learn
    from: [features, tuned]
    sweep: {seed: $forest_seeds}
  error: {stage: score, from: forest, test: all}
  sampling_cost: {stage: timings, from: joined}
  cost: {stage: timings, from: forest}

  # The eight rows of the thesis's table 6.1.
  sampling_ranking:
    stage: rank
    method: scott-knott
    from: sampling_cost
    sweep: {metric: [sample_size, sampling_duration, sampling_cycle_time]}
    compare: space.encoding
    within: data.name
    average: [data.target, switches.seed, knobs.seed, switches]
  cost_ranking:
    stage: rank
    method: scott-knott
    from: cost
    sweep: {metric: [learning_duration, learning_cycle_time, duration, cycle_time]}
    compare: $categories
    within: [data.name, data.target]
    average: [forest.seed, switches.seed, knobs.seed, switches]
  error_ranking:
    stage: rank
    method: scott-knott
    from: error
    metric: mape
    compare: $categories
    within: [data.name, data.target]
    average: [forest.seed, switches.seed, knobs.seed, switches]

  # Figures 6.1 and 6.2. An observation is a system, property and numeric sampling strategy.
  linear_figure: &figure
    stage: plot
    from: [cost, error]
    method: violin
    x: $categories
    colour: $categories
    y: [sample_size, sampling_duration, sampling_cycle_time, learning_duration, learning_cycle_time, duration, cycle_time, mape]
    total: true
    average: [forest.seed, switches.seed, knobs.seed, switches]
    names:
      space.encoding, features.encoding: encoding for sampling → for learning (n numeric, o one-hot)
      numeric, numeric: n→n
      numeric, one-hot: n→o
      one-hot, numeric: o→n
      one-hot, one-hot: o→o
  logarithmic_figure: {<<: *figure, log: y}
