# Run it with `knobwise run study.yaml`. Then put in your own options and command.
# `knobwise help optimize` lists all parameters.
question: With which block sizes does dd copy a file fastest?
steps:
  space:
    stage: load
    model:
      options:
        # A range. With `log`, 1000 is as far from 10000 as that is from 100000.
        read_size: {low: 256, high: 1000000, log: true}
        write_size: [512, 4096, 32768, 262144] # a list of numbers or words
        no_truncate: optional # a switch

  trials:
    about: What is the best configuration?
    stage: optimize
    from: space
    budget: 25 # raise it later, and the first trials are not repeated
    minimize: cpu_time # or wall_time, peak_memory, or a number that `parse` reads from the output
    baseline: {read_size: 512, write_size: 512} # what you use today
    measure:
      # Untimed, and made once. Leave it out if your command needs nothing built.
      build: [dd, if=/dev/zero, "of={built}/input", bs=1024k, count=8]
      # One word for each argument. `{NAME}` is an option's value, and `{NAME?TEXT}` is there if it is on.
      command:
        - dd
        - if={built}/input
        - of={scratch}/copy
        - ibs={read_size}
        - obs={write_size}
        - "{no_truncate?conv=notrunc}"
      repeat: 3
      timeout: 60s
