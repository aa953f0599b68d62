rules:
  # It asks for `uses: $/path`, which actionlint and act refuse.
  self-repository:
    disable: true
