# For the benchmark: ast-grep finds one shape of call by its spelling, and offers a rewrite.
id: device
language: python
rule: { pattern: "$OWNER.set_context(mode=$RUN, device_target=$DEVICE)" }
fix: "$OWNER.set_context(mode=$RUN); mindspore.set_device($DEVICE)"
