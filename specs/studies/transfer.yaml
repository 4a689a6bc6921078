# How much do the measurements of other environments help to learn and to tune in a new one?
params:
  root: data/environments      # see docs/related-data.md for its source
  systems: [deeparch, exastencils, imagemagick, nginx, sac]
  seeds: {first: 0, last: 29}
steps:
  new:
    stage: load
    sweep:
      system: $systems
      environment: {each: environment, in: $root/$system.csv}
    measurements: $root/$system.csv
    where: environment == "$environment"
    context: environment
    target: performance
  old:
    stage: load
    measurements: $root/${new.system}.csv
    where: environment != "${new.environment}"
    context: environment
    target: performance

  few:
    stage: sample
    from: new
    sweep:                     # the least and the greatest size that SeMPL was published with
      - {when: {new.system: deeparch}, size: [12, 60], seed: $seeds}
      - {when: {new.system: exastencils}, size: [106, 695], seed: $seeds}
      - {when: {new.system: imagemagick}, size: [11, 70], seed: $seeds}
      - {when: {new.system: nginx}, size: [16, 80], seed: $seeds}
      - {when: {new.system: sac}, size: [58, 290], seed: $seeds}
  model_alone: {stage: learn, from: few}
  model_guided: {stage: learn, from: [few, old]}
  error_alone: {stage: score, from: model_alone}
  error_guided: {stage: score, from: model_guided}
  errors:
    stage: summarize
    from: [error_alone, error_guided]
    metric: mape
    by: [new.system, few.size]
    across: step
    statistics: mean

  search_alone: {stage: optimize, from: new, budget: 50, minimize: performance, sweep: {seed: $seeds}}
  search_guided: {stage: optimize, from: [new, old], budget: 50, minimize: performance, sweep: {seed: $seeds}}
  alone: {stage: score, from: search_alone}
  guided: {stage: score, from: search_guided}
  regrets:
    stage: plot
    from: [alone, guided]
    method: line
    x: trial
    y: regret
    colour: step
    facet: new.system
