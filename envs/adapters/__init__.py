"""Gymnasium's single and vector envs, with their options, observations and render modes."""
