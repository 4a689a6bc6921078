# The full design of Varga's thesis (2026): 1,508 samples of each system.
# Results and data sources: docs/replication-subgroups.md.
question: How do the sampling strategy and the sample size change the subgroups that Syflow finds?
params:
  # SupplementaryWebsite/MeasuredPerformanceValues of ChristianKaltenecker/Distance-Based_Data
  root: data/distance-based
  tables: $root/../tables # holds 7z.csv of timm/moot
  sizes: [1%, 5%, 10%, 20%, 50%]
  last_seed: 99
  last_reference_seed: 4
steps:
  data:
    stage: load
    sweep:
      - {system: [x264, LLVM, BerkeleyDBC, Dune], folder: $root, file: /measurements.xml, target: Performance}
      - {system: JavaGC, folder: $root, file: /measurements.tar.gz, target: GC Time}
      - {system: VP9, folder: $root, file: /measurements.tar.gz, target: ElapsedTime}
      - {system: 7z, folder: $tables, file: .csv, rename: {Xval: x}, target: Performance-}
    model: $root/$system/FeatureModel.xml
    measurements: $folder/$system$file

  whole: {stage: encode, from: data, encoding: numeric}
  # The thesis has one reference run. Its seed decides a system's figures, so there are several here.
  reference:
    stage: discover
    from: whole
    method: syflow
    sweep: {seed: {first: 0, last: $last_reference_seed}}

  # Samples are drawn in the one-hot form, and then folded into numbers.
  binary: {stage: encode, from: data, encoding: one-hot}
  drawn:
    stage: sample
    from: binary
    sweep:
      - {method: random, size: $sizes, seed: &seeds {first: 0, last: $last_seed}}
      - {method: [distance, diversified-distance], choice: solver, size: $sizes, seed: *seeds}
      - {method: solver, size: $sizes}
      - {method: covering, values: selected, t: [2, 3, 4]}
  part: {stage: encode, from: drawn, encoding: numeric}
  found: {stage: discover, from: part, method: syflow}
  pairs: {stage: match, from: [found, reference]}
  agreement: {stage: score, from: pairs}

  # The noise floor: the whole table again, with nothing changed but Syflow's seed.
  again: {stage: discover, from: whole, method: syflow, sweep: {seed: {first: 101, last: 120}}}
  again_pairs: {stage: match, from: [again, reference]}
  again_agreement: {stage: score, from: again_pairs}
  noise_floor:
    stage: summarize
    from: again_agreement
    by: data.system
    total: data.system
    metric: [recovered, f1]
    statistics: [mean, interval]

  # Does it matter that a solver chooses within a distance?
  uniform_drawn:
    stage: sample
    from: binary
    sweep: {method: [distance, diversified-distance], size: 20%, seed: *seeds}
  uniform_part: {stage: encode, from: uniform_drawn, encoding: numeric}
  uniform_found: {stage: discover, from: uniform_part, method: syflow}
  uniform_pairs: {stage: match, from: [uniform_found, reference]}
  uniform_agreement: {stage: score, from: uniform_pairs}

  references: # table 4.1
    stage: summarize
    from: reference
    where: reference.seed == 0
    by: data.system
    metric: [conditions, size, share, kl]
    statistics: [rows, min, max]
  sample_sizes: # table 4.2
    stage: summarize
    from: agreement
    where: "`drawn.method` == 'random'"
    by: data.system
    across: drawn.size
    metric: compared_rows
    statistics: max
  distribution: # tables A.1, A.3 and A.5
    stage: summarize
    from: agreement
    where: &stochastic "`drawn.method` in ['random', 'distance', 'diversified-distance']"
    by: [drawn.method, data.system]
    total: data.system
    metric: recovered
    statistics: [shares, count, mean]
  progression: # tables A.2, A.4 and A.6
    stage: summarize
    from: agreement
    where: *stochastic
    by: [drawn.method, data.system]
    total: data.system
    metric: recovered
    statistics: [progression, count]

  by_strategy: # the numbers behind figures 4.1 to 4.3
    stage: summarize
    from: pairs
    where: "`drawn.size` == '20%' or `drawn.method` == 'covering'"
    by: [drawn.method, data.system]
    total: data.system
    metric: [precision, recall, f1]
    statistics: [q1, median, q3]
  by_size: # the numbers behind figures 4.5 to 4.8
    stage: summarize
    from: pairs
    where: "`drawn.method` == 'random'"
    by: [drawn.size, data.system]
    total: data.system
    metric: [f1, delta_wkl]
    statistics: [q1, median, q3]
  recovery:
    stage: summarize
    from: agreement
    by: [drawn.method, data.system]
    total: data.system
    across: drawn.size
    metric: recovered
    statistics: mean
  ranking:
    stage: rank
    method: scott-knott
    from: agreement
    where: *stochastic
    metric: f1
    compare: drawn.method
    within: [data.system, drawn.size]

  by_reference:
    stage: summarize
    from: agreement
    where: "`drawn.method` == 'random'"
    by: data.system
    total: data.system
    across: reference.seed
    metric: recovered
    statistics: mean

  # The thesis's conclusions as differences, with each system as one observation.
  runs:
    stage: derive
    from: [agreement, uniform_agreement]
    columns:
      strategy: if(step == "agreement", drawn.method, uniform_drawn.method)
      choice: if(step == "agreement", "thesis", "uniform")
      size: if(empty(drawn.size), "20%", drawn.size) # the thesis sets t-wise samples beside those of 20%
  means:
    stage: summarize
    from: runs
    by: [data.system, reference.seed, choice, strategy, size]
    metric: [recovered, f1, precision, recall, delta_wkl]
    statistics: [mean, sd]
  over_random:
    stage: derive
    from: means
    within: [data.system, reference.seed, size]
    columns:
      baseline: strategy == "random"
      <<: &differences
        recovered: recovered_mean - mean(if(baseline, recovered_mean))
        f1: f1_mean - mean(if(baseline, f1_mean))
        spread: f1_sd - mean(if(baseline, f1_sd))
        delta_wkl: delta_wkl_mean - mean(if(baseline, delta_wkl_mean))
        recall_over_precision: recall_mean - precision_mean
  over_distance:
    stage: derive
    from: means
    where: strategy in ["distance", "diversified-distance"]
    within: [data.system, reference.seed, size, choice]
    columns: {baseline: strategy == "distance", <<: *differences}
  over_a_fifth:
    stage: derive
    from: means
    where: strategy == "random"
    within: [data.system, reference.seed]
    columns: {baseline: size == "20%", <<: *differences}
  strategies: &over_systems
    stage: summarize
    from: over_random
    by: [choice, strategy]
    average: [reference.seed, size]
    metric: [recovered, f1, spread, delta_wkl, recall_over_precision]
    statistics: [mean, interval]
  strategies_at_a_fifth: {<<: *over_systems, where: size == "20%"}
  diversification: {<<: *over_systems, from: over_distance, where: strategy != "distance"}
  sizes: {<<: *over_systems, from: over_a_fifth, by: size, average: reference.seed}

  strategy_figure: # figures 4.1 to 4.3
    stage: plot
    from: pairs
    where: "`drawn.size` == '20%' or `drawn.method` == 'covering'"
    sweep: {y: [precision, recall, f1]}
    y_range: [0, 1]
    x: [drawn.method, drawn.t]
    horizontal: true
    facet: data.system
    columns: 3
    title: Matched subgroups by sampling strategy (20% of the rows, except t-wise)
    names: &names
      drawn.method, drawn.t: sampling strategy
      drawn.method: sampling strategy
      drawn.size: sample size
      diversified-distance: diversified distance
      covering, t=2: 2-wise
      covering, t=3: 3-wise
      covering, t=4: 4-wise
  strategy_divergence_figure: # figure 4.4
    stage: plot
    from: pairs
    where: "`drawn.size` == '20%' and `drawn.method` != 'solver'"
    method: scatter
    x: f1
    y: delta_wkl
    colour: drawn.method
    facet: data.system
    title: Matched subgroups by sampling strategy (20% of the rows)
    names: *names
  size_figure: # figures 4.5 to 4.7, and A.1 to A.6
    stage: plot
    from: pairs
    where: "`drawn.method` == '$strategy'"
    sweep: {strategy: [random, distance, diversified-distance], y: [precision, recall, f1]}
    y_range: [0, 1]
    x: drawn.size
    facet: data.system
    title: Matched subgroups by sample size ($strategy sampling)
    names: *names
  size_divergence_figure: # figure 4.8
    stage: plot
    from: pairs
    where: "`drawn.method` == 'random'"
    method: scatter
    x: f1
    y: delta_wkl
    colour: drawn.size
    facet: data.system
    title: Matched subgroups by sample size (random sampling)
    names: *names
