# A rule is one file here and one line in rules.h.
file(GLOB rule_sources CONFIGURE_DEPENDS *.c)
target_sources(dist_core PRIVATE ${rule_sources})
