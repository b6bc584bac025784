"""What `msmigrate record` and `msmigrate verify` run inside the user's Python, from 3.7 on.

While the program runs, the hook only watches: `watch` notes the first calls of each outermost cell. When the program
has ended, `replay` makes those calls again. So nothing that the hook does can change what the program computes.
Both commands do the same, but `verify` replays the recorded weights and inputs in place of its own.
"""
