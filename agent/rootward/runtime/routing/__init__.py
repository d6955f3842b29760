"""Re-keys the raw topics by scope, so that several analysers can share them."""
