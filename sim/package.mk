# install, uninstall, dist and amalgamation: docs/install.md describes them.
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
INCLUDEDIR ?= $(PREFIX)/include
LIBDIR ?= $(PREFIX)/lib
MANDIR ?= $(PREFIX)/share/man

HEADERS = $(patsubst include/%,%,$(wildcard include/*.h include/warpbank/*.h))
LIBRARY_NAMES = $(basename $(notdir $(ARCHIVES)))
PKGCONFIG_FILES = warpbank.pc warpbank-gpu.pc
CMAKE_FILES = warpbank-config.cmake warpbank-config-version.cmake

# $(call fill,FILES,FOLDER,FORMAT) installs each template under a line for each of these settings.
SETTINGS = libdir '$(LIBDIR)' includedir '$(INCLUDEDIR)' version $(VERSION) abi $(ABI)
fill = for file in $1; do \
  { printf '$3\n' $(SETTINGS) && cat sim/package/$$file.in; } >'$2'/$$file && \
  chmod 644 '$2'/$$file || exit; done

$(BUILD)/warpbank.1: $(BUILD)/warpbank sim/package/manual
	sim/package/manual $< >$@

install: all $(BUILD)/warpbank.1
	$(if $(filter /%,$(firstword $(PREFIX) /)),,$(error PREFIX must be an absolute path))
	umask 022 && mkdir -p '$(DESTDIR)$(BINDIR)' '$(DESTDIR)$(INCLUDEDIR)/warpbank' \
	  '$(DESTDIR)$(MANDIR)/man1' '$(DESTDIR)$(LIBDIR)/pkgconfig' '$(DESTDIR)$(LIBDIR)/cmake/warpbank'
	install -m 755 $(BUILD)/warpbank '$(DESTDIR)$(BINDIR)'
	install -m 644 $(BUILD)/warpbank.1 '$(DESTDIR)$(MANDIR)/man1'
	install -m 644 include/*.h '$(DESTDIR)$(INCLUDEDIR)'
	install -m 644 include/warpbank/*.h '$(DESTDIR)$(INCLUDEDIR)/warpbank'
	install -m 644 $(ARCHIVES) '$(DESTDIR)$(LIBDIR)'
	for name in $(LIBRARY_NAMES); do \
	  install -m 755 $(BUILD)/$$name.so '$(DESTDIR)$(LIBDIR)'/$$name.so.$(VERSION) && \
	  ln -sf $$name.so.$(VERSION) '$(DESTDIR)$(LIBDIR)'/$$name.so.$(ABI) && \
	  ln -sf $$name.so.$(ABI) '$(DESTDIR)$(LIBDIR)'/$$name.so || exit; done
	$(call fill,$(PKGCONFIG_FILES),$(DESTDIR)$(LIBDIR)/pkgconfig,%s=%s)
	$(call fill,$(CMAKE_FILES),$(DESTDIR)$(LIBDIR)/cmake/warpbank,set(_wb_%s "%s"))

uninstall:
	$(RM) '$(DESTDIR)$(BINDIR)/warpbank' '$(DESTDIR)$(MANDIR)/man1/warpbank.1'
	$(RM) $(foreach file,$(HEADERS),'$(DESTDIR)$(INCLUDEDIR)/$(file)')
	$(RM) $(foreach file,$(PKGCONFIG_FILES:%=pkgconfig/%) $(CMAKE_FILES:%=cmake/warpbank/%) \
	  $(foreach end,a so so.$(ABI) so.$(VERSION),$(LIBRARY_NAMES:=.$(end))),'$(DESTDIR)$(LIBDIR)/$(file)')
	rmdir '$(DESTDIR)$(INCLUDEDIR)/warpbank' '$(DESTDIR)$(LIBDIR)/cmake/warpbank' 2>/dev/null || true

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=warpbank-$(VERSION)/ -o $(BUILD)/warpbank-$(VERSION).tar.gz HEAD

amalgamation: $(BUILD)/amalgamation/warpbank.c $(BUILD)/amalgamation/warpbank.h

$(BUILD)/amalgamation/warpbank.c: sim/package/amalgamate.awk $(LIBRARY_SOURCES) \
  $(wildcard lib/*/*.h lib/*/*/*.h)
	@mkdir -p $(@D)
	@LC_ALL=C awk -v part=source -f $< $(LIBRARY_SOURCES) >$@

$(BUILD)/amalgamation/warpbank.h: sim/package/amalgamate.awk $(HEADERS:%=include/%)
	@mkdir -p $(@D)
	@LC_ALL=C awk -v part=header -f $< >$@

.PHONY: amalgamation dist install uninstall
