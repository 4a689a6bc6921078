# The design of the thesis on encodings; docs/replication-encodings.md has the results.
question: Should numeric options be sampled, and learnt, as numbers or one-hot?
params:
  root: data            # holds distance-based/, evolution/ and tables/
  python: python3       # with scikit-learn
  last_sample_seed: 4   # of the random and distance samples
  last_tuning_seed: 7   # of the forests and folds in the cross-validation
  last_forest_seed: 7
  choice: solver
  ties: spread
  tuning_test: folds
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

  # The thesis's design, and three with one seed. Two of those change what the thesis leaves open.
  design:
    stage: encode
    from: data
    encoding: numeric
    sweep:
      - {variant: thesis}
      - &one_seed {variant: one-seed, last_sample_seed: 0, last_tuning_seed: 0, last_forest_seed: 0}
      - {<<: *one_seed, variant: tuned-on-all-rows, tuning_test: all}
      - {<<: *one_seed, variant: plain-samplers, choice: uniform, ties: first}

  # Sample the binary and the numeric options apart, and join every pair of samples.
  space:
    stage: encode
    from: design
    sweep: {encoding: [numeric, one-hot]}
  switches:
    stage: sample
    from: space
    options: binary
    sweep:
      - {method: [option-wise, t-option-wise], ties: "${ties}"}
      - {method: random, size: {as: switch_size}, seed: &seeds {first: 0, last: $last_sample_seed}}
      - {method: distance, choice: "${choice}", size: {as: switch_size}, seed: *seeds}
  knobs:
    stage: sample
    from: space
    options: numeric
    sweep:
      - when: {space.encoding: numeric}
        method: [one-factor-at-a-time, plackett-burman, box-behnken, central-composite]
      - {when: {space.encoding: one-hot}, method: [option-wise, t-option-wise], ties: "${ties}"}
      - {when: {space.encoding: one-hot}, method: distance, choice: "${choice}", size: {as: knob_size}, seed: *seeds}
      - {method: random, size: {as: knob_size}, seed: *seeds}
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
    test: $tuning_test
    sweep: {seed: {first: 0, last: $last_tuning_seed}}
    grid:
      max_depth: [5, 10, 20, none]
      max_features: [all, sqrt, log2]
      min_samples_leaf: [0.001, 0.003, 0.005]
      trees: [100, 200, 400]
  tuned:
    stage: tune
    from: searched
    within: [design.variant, data.name, data.target, space.encoding, features.encoding]
    average: [searched.seed, switches.seed, knobs.seed]
  forest:
    stage: learn
    from: [features, tuned]
    sweep: {seed: {first: 0, last: $last_forest_seed}}
  error: {stage: score, from: forest, test: all}
  sampling_cost: {stage: timings, from: joined, sweep: {when: {design.variant: thesis}}}
  cost: {stage: timings, from: forest, sweep: {when: {design.variant: thesis, forest.seed: 0}}}

  # The eight rows of the thesis's table 6.1.
  sampling_ranking:
    stage: rank
    method: scott-knott
    from: sampling_cost
    sweep: {metric: [sample_size, sampling_duration, sampling_cycle_time]}
    compare: space.encoding
    within: data.name
    average: [data.target, switches.seed, knobs.seed, switches]
  cost_ranking: &ranking
    stage: rank
    method: scott-knott
    from: cost
    sweep: {metric: [learning_duration, learning_cycle_time, duration, cycle_time]}
    compare: $categories
    within: [data.name, data.target]
    average: &repetitions [forest.seed, switches.seed, knobs.seed, switches]
  error_ranking:
    <<: *ranking
    from: error
    metric: mape
    where: >-
      design.variant == "$variant"
      and ("$systems" == "all" or ("$systems" == "synthetic") == (data.method == "built-in"))
    sweep:
      - {variant: [thesis, one-seed, tuned-on-all-rows, plain-samplers], systems: all}
      - {variant: thesis, systems: [real, synthetic]}

  # What one-hot options change. A gap is 100 times the logarithm of a ratio, and so close to a percentage.
  # Each system is one observation, since its properties have much in common.
  means:
    stage: summarize
    from: [cost, error]
    sweep: {metric: [sample_size, sampling_duration, sampling_cycle_time, learning_duration, duration, cycle_time, mape]}
    statistics: mean
    by: [design.variant, data.method, data.name, data.target, space.encoding, knobs.method, features.encoding]
    average: *repetitions
  gaps:
    stage: derive
    from: means
    within: [means.metric, design.variant, data.name, data.target]
    columns:
      origin: if(data.method == "built-in", "synthetic", "real")
      level: 100 * log(mean)
      sampling: mean(if(space.encoding == "one-hot", level)) - mean(if(space.encoding == "numeric", level))
  pair_gaps:
    stage: derive
    from: gaps
    within: [means.metric, design.variant, data.name, data.target, space.encoding, knobs.method]
    columns:
      learning: mean(if(features.encoding == "one-hot", level)) - mean(if(features.encoding == "numeric", level))
  conclusions: &over_systems
    stage: summarize
    from: pair_gaps
    where: design.variant == "thesis"
    metric: [sampling, learning]
    statistics: [mean, interval]
    by: means.metric
    average: [features.encoding, knobs.method, space.encoding, data.target]
  by_variant: {<<: *over_systems, where: means.metric == "mape", by: [design.variant, origin], total: origin}
  by_system:
    <<: *over_systems
    where: &thesis_errors design.variant == "thesis" and means.metric == "mape"
    by: [origin, data.name]
    statistics: mean
  by_strategy:
    <<: *over_systems
    where: *thesis_errors
    metric: learning
    by: [space.encoding, knobs.method]
    across: origin
    average: [features.encoding, data.target]

  # Is it our forest? Both forests at their defaults, on one sample and property of each system.
  our_forest:
    stage: learn
    from: features
    method: random-forest
    sweep: &one_sample
      when:
        design.variant: one-seed
        data.target: [performance, Performance, Performance-, GC Time, bell]
        switches.method: option-wise
        space.encoding: numeric
        knobs.method: random
  their_forest:
    stage: command
    method: learner
    from: features
    command: [$python, scikit-learn/learn.py, "{train}", "{test}", "{output}", "{seed}", RandomForestRegressor]
    files: [scikit-learn/learn.py]
    sweep: *one_sample
  ours: {stage: score, from: our_forest, test: all}
  scikit-learn: {stage: score, from: their_forest, test: all}
  forest_gaps:
    stage: derive
    from: [ours, scikit-learn]
    within: [step, data.name, data.target]
    columns:
      level: 100 * log(mape)
      learning: mean(if(features.encoding == "one-hot", level)) - mean(if(features.encoding == "numeric", level))
  by_forest:
    stage: summarize
    from: forest_gaps
    metric: [learning, level]
    statistics: [mean, interval]
    by: step
    average: [features.encoding, data.target]

  # Why do times differ from the thesis's? A slope of 1 says that sampling time is proportional to size.
  growth:
    stage: derive
    from: sampling_cost
    within: data.name
    columns:
      size: log(sample_size) - mean(log(sample_size))
      slope: mean(size * log(sampling_duration)) / mean(size * size)
  by_size: {stage: summarize, from: growth, metric: slope, statistics: [mean, interval]}
  # Tuning may give one encoding more trees, so forests are also timed at their defaults.
  untuned: {stage: learn, from: features, method: random-forest, sweep: {when: {design.variant: one-seed}}}
  untuned_cost: {stage: timings, from: untuned}
  untuned_gaps:
    stage: derive
    from: untuned_cost
    within: data.name
    columns:
      level: 100 * log(learning_duration)
      learning: mean(if(features.encoding == "one-hot", level)) - mean(if(features.encoding == "numeric", level))
  by_settings: {stage: summarize, from: untuned_gaps, metric: learning, statistics: [mean, interval]}

  # Figures 6.1 and 6.2. An observation is a system, property and numeric sampling strategy.
  linear_figure: &figure
    stage: plot
    from: [cost, error]
    where: design.variant == "thesis"
    method: violin
    x: $categories
    colour: $categories
    y: [sample_size, sampling_duration, sampling_cycle_time, learning_duration, learning_cycle_time, duration, cycle_time, mape]
    total: true
    average: *repetitions
    names:
      space.encoding, features.encoding: encoding for sampling → for learning (n numeric, o one-hot)
      numeric, numeric: n→n
      numeric, one-hot: n→o
      one-hot, numeric: o→n
      one-hot, one-hot: o→o
  logarithmic_figure: {<<: *figure, log: y}
