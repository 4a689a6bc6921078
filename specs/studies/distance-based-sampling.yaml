# The design of Kaltenecker, Grebhahn, Siegmund, Guo and Apel (ICSE 2019).
# Results and data sources: docs/replication-distance.md.
question: Which of six ways to sample binary options gives the best performance-influence models?
params:
  # SupplementaryWebsite/MeasuredPerformanceValues of ChristianKaltenecker/Distance-Based_Data
  root: data/distance-based
  tables: $root/../tables # holds 7z.csv of timm/moot
  published: $root/../../expected/splconqueror-errors.csv # the page lists its columns
  last_seed: 99
steps:
  data:
    stage: load
    sweep:
      - {system: 7z, folder: $tables, file: .csv, rename: {Xval: x}, target: Performance-}
      - {system: [BerkeleyDBC, Dune, LLVM, lrzip, x264], folder: $root, file: /measurements.xml, target: Performance}
      - {system: JavaGC, folder: $root, file: /measurements.tar.gz, target: GC Time}
      - {system: VP9, folder: $root, file: /measurements.tar.gz, target: ElapsedTime}
    model: $root/$system/FeatureModel.xml
    measurements: $folder/$system$file
  binary: {stage: encode, from: data, encoding: one-hot}

  # Every strategy gets the size of the t-wise sample. The names are those of the published files.
  wise: {stage: sample, from: binary, method: t-option-wise, sweep: {t: [1, 2, 3]}}
  drawn:
    stage: sample
    from: binary
    sweep:
      - {strategy: twise, method: t-option-wise, t: "${wise.t}", seed: &seeds {first: 0, last: $last_seed}}
      - &sized {strategy: solvBased, method: solver, size: {as: wise}, seed: *seeds}
      - {<<: *sized, strategy: henard, randomize: true}
      - {<<: *sized, strategy: distBased, method: distance, choice: solver}
      - {<<: *sized, strategy: divDistBased, method: diversified-distance, choice: solver}
      - {<<: *sized, strategy: rand, method: random}
      # Not in the paper: the two distance methods without a solver's bias.
      - {<<: *sized, strategy: distUniform, method: distance}
      - {<<: *sized, strategy: divDistUniform, method: diversified-distance}
  model: {stage: learn, from: drawn, method: influence-model, stop_error: 10, min_improvement: 0.25}
  error: {stage: score, from: model, test: all}

  main: # the paper's main table
    stage: summarize
    from: error
    where: drawn.strategy not in ["distUniform", "divDistUniform"]
    metric: mape
    statistics: mean
    by: data.system
    total: data.system
    across: [drawn.strategy, wise.t]
    best: drawn.strategy
    digits: 1
    order: &order {drawn.strategy: [twise, solvBased, henard, distBased, divDistBased, rand]}
    names: &names
      data.system: system
      drawn.strategy: strategy
      wise.t: t
      all: mean
      twise: t-wise
      solvBased: solver
      henard: randomized solver
      distBased: distance
      divDistBased: diversified distance
      rand: random
      distUniform: distance, uniform choice
      divDistUniform: diversified, uniform choice
  diversification: # in which cases is diversified sampling significantly better than each other strategy?
    stage: test
    from: error
    sweep: {strategy: [twise, solvBased, henard, distBased, rand]}
    where: drawn.strategy in ["$strategy", "divDistBased"]
    metric: mape
    compare: drawn.strategy
    against: $strategy
    alternative: less
    within: [data.system, wise.t]
    names: *names

  # A case is a system and a size. A gap is 100 times the logarithm of a ratio, and so close to a percentage.
  ours:
    stage: summarize
    from: error
    metric: mape
    statistics: [mean, sd, interval]
    by: &cases [data.system, wise.t, drawn.strategy]
  gaps:
    stage: derive
    from: ours
    within: [data.system, wise.t]
    columns:
      gap: 100 * log(mean / mean(if(drawn.strategy == "divDistBased", mean)))
      spread_gap: 100 * log(sd / mean(if(drawn.strategy == "divDistBased", sd)))
      worse: if(gap > 0, 100, 0)
  conclusions: &over_systems
    stage: summarize
    from: gaps
    sweep: {least_t: [1, 2]}
    where: wise.t >= $least_t
    metric: [gap, spread_gap, worse]
    statistics: [mean, interval]
    by: drawn.strategy
    average: wise.t
    order: *order
    names: *names

  # The same for the published errors, and ours beside them.
  published:
    stage: table
    file: $published
    rename:
      system: data.system
      t: wise.t
      strategy: drawn.strategy
      mean_error_percent: best_round
      sd_error_percent: best_round_sd
      mean_last_round_error_percent: last_round
  both: {stage: join, from: [ours, published], on: *cases}
  published_gaps:
    stage: derive
    from: both
    within: [data.system, wise.t]
    columns:
      gap: 100 * log(best_round / mean(if(drawn.strategy == "divDistBased", best_round)))
      last_round_gap: 100 * log(last_round / mean(if(drawn.strategy == "divDistBased", last_round)))
      spread_gap: 100 * log(best_round_sd / mean(if(drawn.strategy == "divDistBased", best_round_sd)))
      worse: if(gap > 0, 100, 0)
      ours_to_best_round: 100 * log(mean / best_round)
      ours_to_last_round: 100 * log(mean / last_round)
  published_conclusions: {<<: *over_systems, from: published_gaps, metric: [gap, last_round_gap, spread_gap, worse]}
  agreement: {<<: *over_systems, from: published_gaps, sweep: {least_t: 1}, metric: [ours_to_best_round, ours_to_last_round]}
  beside:
    stage: summarize
    from: both
    metric: [mean, last_round, best_round]
    statistics: mean
    by: [data.system, wise.t]
    across: drawn.strategy
    digits: 1
    order: *order
    names: *names
