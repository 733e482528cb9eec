name: casejudge
description: Judge a program against a suite of cases, and put the results in the job's summary
inputs:
  suite:
    description: A folder or a zip of cases
    required: true
  program:
    description: A source file, an executable or a project's folder
    required: true
  flags:
    description: Further flags for `casejudge run`, split as a shell splits words
    default: ""
  wheel:
    description: The path, glob or address of casejudge's wheel. Without one, it is built from this action's source
    default: ""
runs:
  using: composite
  steps:
    # Inputs reach the scripts as variables, so that none can become a command.
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/install"'
      env:
        WHEEL: ${{ inputs.wheel }}
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/judge"'
      env:
        SUITE: ${{ inputs.suite }}
        PROGRAM: ${{ inputs.program }}
        FLAGS: ${{ inputs.flags }}
