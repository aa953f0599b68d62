"""A `docker` command for machines with no engine: runs the Action's `docker run` in the built image."""

import argparse
import json
import os
import sys

if sys.argv[1] == "version":
    sys.exit()

parser = argparse.ArgumentParser()
parser.add_argument("verb", choices=["run"])
parser.add_argument("--rm", action="store_true")
parser.add_argument("--network", choices=["host"])
parser.add_argument("--user")
parser.add_argument("--workdir")
parser.add_argument("--volume", action="append")
parser.add_argument("--env", action="append")
end = sys.argv.index("--")
given = parser.parse_args(sys.argv[1:end])
_image, *arguments = sys.argv[end + 1 :]

buildah_run, container_and_entrypoint = json.loads(os.environ["BUILDAH_COMMAND"])
options = [f"--user={given.user}", f"--workingdir={given.workdir}"]
options += [f"--volume={volume}" for volume in given.volume]
options += [f"--env={name}={os.environ[name]}" for name in given.env]
os.execvp("buildah", [*buildah_run, *options, *container_and_entrypoint, *arguments])
