"""What a team puts around a scan: its own server, a baseline, shards, and the first config."""
