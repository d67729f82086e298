"""Takes "module:function" and its arguments as JSON, and prints the figure that it measures."""

import json
import sys

from gymnasium.envs.registration import load_env_creator

measure = load_env_creator(f"{__package__}.{sys.argv[1]}")
print(json.dumps(measure(**json.loads(sys.argv[2]))))
