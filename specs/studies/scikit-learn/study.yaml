# Ranks a scikit-learn model against two of ours, on the same samples of the zstd measurements.
# It needs a Python with scikit-learn and pandas: `--set python=/path/to/python` names one.
name: scikit-learn
params:
  python: python3
  root: ../../../example
steps:
  data:
    stage: load
    model: $root/zstd.yaml
    measurements: $root/measurements.csv
    target: cpu_time
  drawn:
    stage: sample
    from: data
    method: random
    size: 50
    sweep: {seed: {first: 0, last: 4}}

  extra_trees_model:
    stage: command
    method: learner
    from: drawn
    command: [$python, learn.py, "{train}", "{test}", "{output}", "{seed}"]
    files: [learn.py]
  forest_model: {stage: learn, from: drawn, method: random-forest}
  auto_model: {stage: learn, from: drawn, method: auto}

  extra_trees: {stage: score, from: extra_trees_model}
  forest: {stage: score, from: forest_model}
  auto: {stage: score, from: auto_model}
  ranking: {stage: rank, from: [extra_trees, forest, auto], metric: mape, compare: step}
