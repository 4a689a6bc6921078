# Which method's subgroups survive sampling? Each is asked to find, from a random sample, the five
# subgroups that it finds in the whole table. Results: docs/subgroups.md.
params:
  # SupplementaryWebsite/MeasuredPerformanceValues of ChristianKaltenecker/Distance-Based_Data
  root: data/distance-based
  last_seed: 4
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
  drawn:
    stage: sample
    from: whole
    method: random
    sweep: {size: [1%, 5%, 10%, 20%, 50%], seed: {first: 0, last: $last_seed}}

  syflow_reference: {stage: discover, from: whole, method: syflow}
  syflow_found: {stage: discover, from: drawn, method: syflow}
  syflow_pairs: {stage: match, from: [syflow_found, syflow_reference]}
  syflow: {stage: score, from: syflow_pairs}

  search_reference: {stage: discover, from: whole, method: search}
  search_found: {stage: discover, from: drawn, method: search}
  search_pairs: {stage: match, from: [search_found, search_reference]}
  search: {stage: score, from: search_pairs}

  # The model sees only the sample, and rules are still compared on the sample's rows.
  model: {stage: learn, from: drawn}
  predicted: {stage: predict, from: model}
  predicted_found: {stage: discover, from: predicted, method: search}
  predicted_pairs: {stage: match, from: [predicted_found, search_reference]}
  search_on_prediction: {stage: score, from: predicted_pairs}

  recovered:
    stage: summarize
    from: [syflow, search, search_on_prediction]
    by: data.system
    total: data.system
    across: step
    metric: recovered
    statistics: mean
  recovered_by_size:
    stage: summarize
    from: [syflow, search, search_on_prediction]
    by: drawn.size
    across: step
    metric: recovered
    statistics: mean
  # Are the subgroups worth finding: exceptional, and distinct?
  worth:
    stage: summarize
    from: [syflow_reference, search_reference]
    by: [step, data.system]
    total: data.system
    metric: [wkl, overlap]
    statistics: [mean, max]
