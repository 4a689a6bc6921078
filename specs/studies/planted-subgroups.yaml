# Do the methods find a subgroup that is known to be there? Each run shuffles a real target,
# plants one rule of one to four conditions, and scores the best F1 among five results.
params:
  # SupplementaryWebsite/MeasuredPerformanceValues of ChristianKaltenecker/Distance-Based_Data
  root: data/distance-based
  last_seed: 99
steps:
  data:
    stage: load
    sweep: {system: [x264, LLVM, BerkeleyDBC, Dune, lrzip]}
    model: $root/$system/FeatureModel.xml
    measurements: $root/$system/measurements.xml
    target: Performance
  planted: {stage: synthesize, from: data, method: planted, sweep: {seed: {first: 0, last: $last_seed}}}
  whole: {stage: encode, from: planted, encoding: numeric}
  found:
    stage: discover
    from: whole
    sweep:
      - {method: search}
      # The settings of the published runs on planted subgroups.
      - {method: syflow, gamma: 0.5, lambda: 0.5, epochs: 1500}
  pairs: {stage: match, from: [found, planted]}
  agreement: {stage: score, from: pairs}
  f1:
    stage: summarize
    from: agreement
    by: [found.method, data.system]
    total: data.system
    metric: f1
    statistics: [count, mean, min]
