# Which learner predicts best from few measurements?
params:
  root: data                   # holds evolution/
  seeds: {first: 0, last: 29}
steps:
  data:
    stage: load
    sweep:
      - {system: brotli, release: "1.0.7"}
      - {system: lrzip, release: "631"}
      - {system: MySQL, release: "8.0.17"}
      - {system: OpenVPN, release: "2.4.6"}
      - {system: PostgreSQL, release: "11.2"}
      - {system: VP8, release: v1.8.0}
      - {system: VP9, release: v1.8.0}
    model: $root/evolution/$system/FeatureModel.xml
    measurements: $root/evolution/$system/measurements.csv
    where: revision == "$release"
    target: performance
  numbers: {stage: encode, from: data, encoding: numeric}
  drawn:
    stage: sample
    from: numbers
    sweep: {size: [25, 50, 100], seed: $seeds}
  model:
    stage: learn
    from: drawn
    sweep:
      - method: auto
      - method: [random-forest, cart, gradient-boosting, influence-model, ridge, lasso, knn, svr, kernel-ridge]
        transform: [none, log]
  error: {stage: score, from: model}
  medians:
    stage: summarize
    from: error
    metric: mape
    by: [drawn.size, model.method, model.transform]
    across: data.system
    statistics: median
  ranking:
    stage: rank
    from: error
    metric: mape
    compare: [model.method, model.transform]
    within: [data.system, drawn.size]
