"""How long pods, disks or jobs last, and what they were like when young. No I/O and no clock."""
