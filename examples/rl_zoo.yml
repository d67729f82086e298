# Hyperparameters for RL Zoo's PPO, on any flat id. docs/libraries.md has the commands.
default:
  policy: MlpPolicy
  policy_kwargs: "dict(net_arch=[128, 64], activation_fn=nn.ReLU)"
  n_timesteps: 1000000
  n_envs: 64
  n_steps: 16
  batch_size: 512
  n_epochs: 2
  learning_rate: lin_0.002
  gamma: 0.98
  gae_lambda: 0.5
  ent_coef: 0.003
  vf_coef: 1.0
  # Scores run into the thousands. The observations are already zeros and ones.
  normalize: "{'norm_obs': False, 'norm_reward': True}"
