"""Files on the disk: archives, writes that are all or nothing, the record of outputs, and scratch space."""
