"""What a test depended on besides its own statements. The controller has the same numbers."""

CLOCK = 2
RANDOM = 4
# It used the address of an object.
IDENTITY = 8
ZONE = 32
# It asked for a variable that a written test cannot remove.
ENVIRONMENT = 64
FILES = 128
WROTE_STATIC = 512
LEFT_CHANGED = 1024
# It may differ in another process: by the hash seed, the encoding, or what importing saw.
INHERITED = 4096
# It changed shared state that a written test cannot put back.
LEAKS = 32768

# Above so many bits, the hook at the start of a function says which module it is in.
BITS = 20
ALL = (1 << BITS) - 1
