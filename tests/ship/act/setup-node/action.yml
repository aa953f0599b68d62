name: Stand-in for actions/setup-node
description: Uses the machine's own Node.js.
inputs:
  node-version:
    description: Not used.
runs:
  using: composite
  steps:
    - shell: bash
      run: node --version
