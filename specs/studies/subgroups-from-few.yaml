# How many of a system's five subgroups are found from a few measurements, directly and through a
# prediction? Results: docs/subgroups.md.
params:
  root: data   # holds evolution/, tables/ and tuning/
  last_seed: 4
steps:
  data:
    stage: load
    sweep:
      - system: lrzip
        model: $root/evolution/$system/FeatureModel.xml
        measurements: $root/evolution/$system/measurements.csv
        where: revision == "631"
        target: performance
      - system: OpenVPN
        model: $root/evolution/$system/FeatureModel.xml
        measurements: $root/evolution/$system/measurements.csv
        where: revision == "2.4.6"
        target: performance
      - system: PostgreSQL
        model: $root/evolution/$system/FeatureModel.xml
        measurements: $root/evolution/$system/measurements.csv
        where: revision == "11.2"
        target: performance
      - system: [VP8, VP9]
        model: $root/evolution/$system/FeatureModel.xml
        measurements: $root/evolution/$system/measurements.csv
        where: revision == "v1.8.0"
        target: performance
      - {system: hsmgp, measurements: $root/tables/hsmgp_AllNumeric.csv, target: performance}
      - {system: [SS-E, SS-K], measurements: $root/tuning/$system.csv, target: Latency-, ignore: [[Throughput+]]}
  reference: {stage: discover, from: data}
  drawn: {stage: sample, from: data, sweep: {size: [50, 100, 200], seed: {first: 0, last: $last_seed}}}

  direct_found: {stage: discover, from: drawn}
  direct_pairs: {stage: match, from: [direct_found, reference], rows: all}
  direct: {stage: score, from: direct_pairs}

  model: {stage: learn, from: drawn}
  predicted: {stage: predict, from: model}
  found: {stage: discover, from: predicted}
  pairs: {stage: match, from: [found, reference], rows: all}
  on_prediction: {stage: score, from: pairs}

  recovered:
    stage: summarize
    from: [direct, on_prediction]
    by: data.system
    total: data.system
    across: step
    metric: recovered
    statistics: mean
  recovered_by_size:
    stage: summarize
    from: [direct, on_prediction]
    by: drawn.size
    across: step
    metric: recovered
    statistics: mean
