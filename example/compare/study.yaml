# Run it with `knobwise run study.yaml`. It ends with status 3 if the gate fails, which stops a CI job.
# old.sh and new.sh stand for two builds of your program. The new one is faster in one corner, so
# this shows a gate that fails: knobwise run study.yaml --set 'builds=[new, old]'
question: Did the new build get slower, and where?
params:
  builds: [old, new]
steps:
  space:
    stage: load
    model:
      options:
        cache: optional
        level: [1, 2, 3, 4]
        verify: optional

  # Both builds run back to back in a random order, so a busy machine slows both alike.
  measured:
    stage: measure
    from: space
    command: [sh, "{build}.sh", "{cache}", "{level}", "{verify}"]
    context: {build: $builds}
    files: [old.sh, new.sh] # if one changes, both are measured again
    target: cpu_time # or wall_time, if your program waits or has several threads
    repeat: 5

  changes: {about: "How much has changed overall?", stage: compare, from: measured}
  where: {about: "Which configurations have changed?", stage: discover, from: changes}
  gate:
    about: Is every slowdown below 5%?
    stage: expect
    from: where
    that: change < 5
