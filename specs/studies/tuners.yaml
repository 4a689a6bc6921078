# How near the optimum does a search come, on tables that hold every configuration?
params:
  root: data                   # holds tables/ and tuning/; see docs/benchmarks.md for their sources
  seeds: {first: 0, last: 29}
steps:
  data:
    stage: load
    sweep:
      - {table: tables/7z.csv, target: Performance-}
      - {table: tables/BDBC_AllNumeric.csv, target: PERF}
      - {table: tuning/LLVM.csv, target: $$<PERF}
      - table: tuning/exastencils.csv.gz
        target: $$<performance
        options: [[root, opt_useAddressPrecalc, opt_vectorize, simd_avoidUnaligned, data_alignFieldPointers,
          opt_unroll_interleave, opt_unroll, no_explorationId, explorationId, poly_tileSize_x,
          poly_tileSize_y, poly_tileSize_z]]
      - {table: tables/Apache_AllNumeric.csv, target: PERF}
      - {table: tables/Dune_AllNumeric.csv, target: performance}
      - {table: tables/hsmgp_AllNumeric.csv, target: performance}
      - {table: tables/Lrzip.csv, target: <$$performance}
      - {table: tables/x264_AllNumeric.csv, target: PERF}
      - {table: tuning/convolution-A100.csv, target: time}
    measurements: $root/$table
    drop: missing
  trials:
    stage: optimize
    from: data
    budget: 100
    minimize: ${data.target}
    sweep: {method: [model, random], seed: $seeds}
  scored: {stage: score, from: trials}
  regrets:
    stage: summarize
    from: scored
    metric: regret
    where: trial in [25, 50, 100]
    by: [data.table, trials.method]
    across: trial
    statistics: mean
  curves:
    stage: plot
    from: scored
    method: line
    x: trial
    y: regret
    colour: trials.method
    facet: data.table
