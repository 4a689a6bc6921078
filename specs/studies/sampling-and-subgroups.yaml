# How do the sampling strategy and the sample size change the subgroups that Syflow finds?
# The full design of Varga's thesis (2026): 1,508 samples of each system.
# Results and data sources: docs/replication-subgroups.md.
params:
  # SupplementaryWebsite/MeasuredPerformanceValues of ChristianKaltenecker/Distance-Based_Data
  root: data/distance-based
  sizes: [1%, 5%, 10%, 20%, 50%]
  last_seed: 99
steps:
  data:
    stage: load
    sweep:
      - {system: [x264, LLVM, BerkeleyDBC, Dune], format: xml, target: Performance}
      - {system: JavaGC, format: tar.gz, target: GC Time}
      - {system: VP9, format: tar.gz, target: ElapsedTime}
    model: $root/$system/FeatureModel.xml
    measurements: $root/$system/measurements.$format

  whole: {stage: encode, from: data, encoding: numeric}
  reference: {stage: discover, from: whole, method: syflow}

  # Samples are drawn in the one-hot form, and then folded into numbers.
  binary: {stage: encode, from: data, encoding: one-hot}
  drawn:
    stage: sample
    from: binary
    sweep:
      - method: [random, distance, diversified-distance]
        size: $sizes
        seed: {first: 0, last: $last_seed}
      - {method: solver, size: $sizes}
      - {method: covering, values: selected, t: [2, 3, 4]}
  part: {stage: encode, from: drawn, encoding: numeric}
  found: {stage: discover, from: part, method: syflow}
  pairs: {stage: match, from: [found, reference]}
  agreement: {stage: score, from: pairs}

  # The noise floor: the whole table again, with nothing changed but Syflow's seed.
  again: {stage: discover, from: whole, method: syflow, sweep: {seed: {first: 1, last: 20}}}
  again_pairs: {stage: match, from: [again, reference]}
  again_agreement: {stage: score, from: again_pairs}
  noise_floor:
    stage: summarize
    from: again_agreement
    by: data.system
    total: data.system
    metric: [recovered, f1]
    statistics: [mean, interval]

  references: # table 4.1
    stage: summarize
    from: reference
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
