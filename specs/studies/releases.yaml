# Which configurations got slower or faster from release to release, and which options explain it?
params:
  root: data/evolution   # PerformanceEvolution_Data; see docs/compare.md for its source
  system: lrzip          # or MySQL, PostgreSQL or VP9
steps:
  data:
    stage: load
    model: $root/$system/FeatureModel.xml
    measurements: $root/$system/measurements.csv
    deviations: $root/$system/deviations.csv
    context: revision
    target: performance
  changes: {stage: compare, from: data, along: revision}
  where: {stage: discover, from: changes}
  by_configuration: {stage: plot, from: changes}
  effects: {stage: explain, from: data, per: context}
  by_option: {stage: plot, from: effects, method: effects, top: 6}
