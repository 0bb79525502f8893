#!/usr/bin/env bash
# Gradescope runs this once, to build the image. The image's own Python is too old, so uv fetches another.
set -euo pipefail
umask 022  # learner code runs as nobody, and has to import from here
home=/opt/adamw-grader
export UV_PYTHON_INSTALL_DIR=$home/python UV_NO_CACHE=1

apt-get update
apt-get install -y python3-pip
python3 -m pip install --target $home/uv uv
$home/uv/bin/uv venv --python 3.11 $home/venv
cd /autograder/source
$home/uv/bin/uv pip install --python $home/venv --compile-bytecode --torch-backend cpu -r requirements.txt
