# The server reports on the repository that it is started in.
if [ ! -d greenhouse ]; then
  git init --quiet greenhouse
  printf '[project]\nname = "greenhouse"\nversion = "2.7.1"\n\n[[tool.rrt.version_targets]]\npath = "pyproject.toml"\nkind = "pep621"\n' > greenhouse/pyproject.toml
  printf '# Changelog\n\n## [Unreleased]\n' > greenhouse/CHANGELOG.md
  (cd greenhouse && ../venv/bin/rrt doctor --snapshot >&2)
fi
cd greenhouse && exec ../venv/bin/rrt-mcp
