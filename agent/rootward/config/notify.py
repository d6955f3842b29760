"""The config's `notify` section: where verdicts go besides Kafka."""

from rootward.config.section import Section


class Notify(Section, frozen=True, kw_only=True):
    pass
