name: Stand-in for actions/upload-artifact
description: Copies the folder to $RESULTS/artifacts.
inputs:
  name:
    description: The artifact's name.
  path:
    description: The folder.
  retention-days:
    description: Recorded beside the files.
  include-hidden-files:
    description: As with the real one, a folder whose name starts with a dot needs it.
outputs:
  artifact-url:
    description: Where the copy is.
    value: ${{ env.RESULTS }}/artifacts/${{ inputs.name }}
runs:
  using: composite
  steps:
    - shell: bash
      run: |
        [[ $HIDDEN == true || $(basename "$FOLDER") != .* ]]
        mkdir -p "$RESULTS/artifacts"
        mkdir "$RESULTS/artifacts/$NAME"
        cp -R "$FOLDER/." "$RESULTS/artifacts/$NAME"
        printf %s "$DAYS" > "$RESULTS/artifacts/$NAME/retention-days"
      env:
        NAME: ${{ inputs.name }}
        FOLDER: ${{ inputs.path }}
        HIDDEN: ${{ inputs.include-hidden-files }}
        DAYS: ${{ inputs.retention-days }}
