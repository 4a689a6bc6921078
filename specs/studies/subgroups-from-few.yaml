# How many of a system's five subgroups are found from a few measurements, directly and through a
# prediction? Results: docs/subgroups.md.
question: Do a few measurements show a system's subgroups?
params:
  root: data   # holds evolution/, tables/ and tuning/
  last_seed: 4
steps:
  data:
    stage: load
    name: $system
    sweep:
      - system: lrzip
        model: $root/evolution/lrzip/FeatureModel.xml
        measurements: $root/evolution/lrzip/measurements.csv
        where: revision == "631"
        target: performance
      - system: OpenVPN
        model: $root/evolution/OpenVPN/FeatureModel.xml
        measurements: $root/evolution/OpenVPN/measurements.csv
        where: revision == "2.4.6"
        target: performance
      - system: PostgreSQL
        model: $root/evolution/PostgreSQL/FeatureModel.xml
        measurements: $root/evolution/PostgreSQL/measurements.csv
        where: revision == "11.2"
        target: performance
      - system: VP8
        model: $root/evolution/VP8/FeatureModel.xml
        measurements: $root/evolution/VP8/measurements.csv
        where: revision == "v1.8.0"
        target: performance
      - system: VP9
        model: $root/evolution/VP9/FeatureModel.xml
        measurements: $root/evolution/VP9/measurements.csv
        where: revision == "v1.8.0"
        target: performance
      - {system: hsmgp, measurements: $root/tables/hsmgp_AllNumeric.csv, target: performance}
      - {system: SS-E, measurements: $root/tuning/SS-E.csv, target: Latency-, ignore: Throughput+}
      - {system: SS-K, measurements: $root/tuning/SS-K.csv, target: Latency-, ignore: Throughput+}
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
