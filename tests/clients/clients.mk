# Fetches and builds the clients of `make test-clients` in $(CLIENTS). Included by the Makefile.

KAFKA_RELEASES := 3.9.1 4.4.0

CLIENTS := $(abspath $(BUILD))/clients
HERE := tests/clients
KAFKAS := $(addprefix $(CLIENTS)/kafka-,$(KAFKA_RELEASES))

.PHONY: test-clients clients kafka-tools java-packages client-packages

test-clients: all clients | test-packages
	@$(PYTHON) tests/run.py $(BUILD) clients

clients: kafka-tools $(addsuffix /classes,$(KAFKAS)) $(CLIENTS)/go $(CLIENTS)/node \
  $(CLIENTS)/curator

kafka-tools: $(addsuffix /bin,$(KAFKAS))

java-packages: test-packages
	@.make/require-packages $(call unless_found,javac,default-jdk-headless) \
	  $(call unless_found,mvn,maven) util-linux
client-packages: java-packages
	@.make/require-packages $(call unless_found,go,golang-go) $(NODE_PACKAGES) \
	  $(call unless_found,tshark,tshark) ca-certificates

# Each folder is made under another name, so that a fetch that broke off does not count as done.
begin = @rm -rf $@ $@.new && mkdir -p $@.new && echo "$(1) $(patsubst $(CURDIR)/%,%,$@)"
finish = @mv $@.new $@ && touch $@

# Two Mavens at once can spoil each other's downloads.
$(CLIENTS)/kafka-%/libs: $(HERE)/java/pom.xml | java-packages
	$(call begin,fetch  )
	@flock $(CLIENTS) mvn --batch-mode --quiet --file $< dependency:copy-dependencies \
	  -Dkafka.version=$* -DoutputDirectory=$@.new
	$(finish)

$(CLIENTS)/kafka-%/bin: $(HERE)/java/write-launchers $(CLIENTS)/kafka-%/libs
	$(call begin,write  )
	@$< $* $@.new
	$(finish)

# Kafka 4.4 has the classes of record batches in another package.
$(CLIENTS)/kafka-%/source/Codec.java: $(HERE)/java/Codec.java
	@mkdir -p $(@D) && sed 's/common\.record\./common.record.internal./' $< >$@

# Each mode has the codec and the judge of the release that it models.
$(lastword $(KAFKAS))/classes: $(lastword $(KAFKAS))/source/Codec.java $(HERE)/java/KraftJudge.java
$(firstword $(KAFKAS))/classes: $(HERE)/java/Codec.java $(HERE)/java/Judge.java $(HERE)/java/Reporter.java
$(CLIENTS)/kafka-%/classes: $(HERE)/java/Driver.java $(CLIENTS)/kafka-%/libs
	$(call begin,compile)
	@javac -J-XX:TieredStopAtLevel=1 -proc:none -Xlint:all,-path,-classfile -Werror \
	  -cp '$(@D)/libs/*' -d $@.new $(filter %.java,$^)
	$(finish)

$(CLIENTS)/curator: $(HERE)/java/curator.xml $(HERE)/java/Latch.java | java-packages
	$(call begin,fetch  )
	@flock $(CLIENTS) mvn --batch-mode --quiet --file $< dependency:copy-dependencies \
	  -DoutputDirectory=$@.new
	@javac -J-XX:TieredStopAtLevel=1 -proc:none -cp '$@.new/*' -d $@.new $(HERE)/java/Latch.java
	$(finish)

# The newest clients need Go 1.26. An older Go, such as Debian 12's, gets the pins of go1.19.mod.
go_modules = $(if $(shell go list -f '{{context.ReleaseTags}}' runtime | grep -w go1.26),go,go1.19)
$(CLIENTS)/go: $(shell find $(HERE)/go -type f) | client-packages
	$(call begin,compile)
	@cd $(HERE)/go && CGO_ENABLED=0 go build -modfile=$(go_modules).mod -o $@.new/ ./...
	$(finish)

$(CLIENTS)/node: $(wildcard $(HERE)/node/*.js*) | client-packages
	$(call begin,fetch  )
	@cp $^ $@.new && cd $@.new && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error >/dev/null
	$(finish)
