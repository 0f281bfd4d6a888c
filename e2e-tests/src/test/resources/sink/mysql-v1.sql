-- A MySQL sink's tables at version 1, as a dump restores them. The rename of v to w has run, and only its intent is stored.
CREATE TABLE t (id int PRIMARY KEY, w longtext) COMMENT 'continuo:0123456789abcdef';
INSERT INTO t VALUES (1, 'a');
CREATE TABLE _continuo_sink_offsets (
  sink varchar(320) NOT NULL, topic varchar(255) NOT NULL, `partition` int NOT NULL, version int NOT NULL,
  topic_id varchar(64) NOT NULL, next_offset bigint NOT NULL DEFAULT 0, events bigint NOT NULL DEFAULT 0,
  caught_up_at datetime(6) NOT NULL, delete_retention_ms bigint, tombstones_expired boolean NOT NULL DEFAULT false,
  holder varchar(36), target varchar(300) NOT NULL, target_stamp varchar(64) NOT NULL,
  PRIMARY KEY (sink, topic, `partition`));
INSERT INTO _continuo_sink_offsets VALUES ('team/warehouse', 'shop.t', 0, 1, 'topic-id', 42, 40, '2026-01-02 03:04:05.678901',
  604800000, false, NULL, '`warehouse_db`.`t`', '2026-01-01 00:00:00 continuo:0123456789abcdef');
CREATE TABLE _continuo_sink_shapes (
  sink varchar(320) NOT NULL, topic varchar(255) NOT NULL, version int NOT NULL, fitting longtext NOT NULL,
  PRIMARY KEY (sink, topic));
INSERT INTO _continuo_sink_shapes VALUES ('team/warehouse', 'shop.t', 1, '{
  "shape": {"version": 1, "table": "public.t", "topic": "shop.t", "key": ["id"], "types": [], "columns": [
    {"name": "id", "type": "integer", "encoding": "Integer"}, {"name": "v", "type": "text", "encoding": "Text"}]},
  "tableOid": 0,
  "numbers": {"id": 0, "v": 0},
  "next": {"columns": ["id", "w"], "shape": {"version": 1, "table": "public.t", "topic": "shop.t", "key": ["id"], "types": [], "columns": [
    {"name": "id", "type": "integer", "encoding": "Integer"}, {"name": "w", "type": "text", "encoding": "Text", "formerly": ["v"]}]}}}');
CREATE TABLE _continuo_sink_dead_letters (
  sink varchar(320) NOT NULL, topic varchar(255) NOT NULL, `partition` int NOT NULL, record_offset bigint NOT NULL,
  letter_offset bigint NOT NULL, tried mediumtext NOT NULL, PRIMARY KEY (sink, topic, `partition`, record_offset));
INSERT INTO _continuo_sink_dead_letters VALUES ('team/warehouse', 'shop.t', 0, 7, 0, '');
CREATE TABLE _continuo_sink_verifications (
  sink varchar(320) NOT NULL, name varchar(320) NOT NULL, version int NOT NULL, outcome longtext NOT NULL,
  PRIMARY KEY (sink, name));
INSERT INTO _continuo_sink_verifications VALUES ('team/warehouse', 'monthly', 1, '{"kind": "Verification", "name": "monthly",
  "phase": "Complete", "reason": "Equal", "message": "Rows compared: 1.", "requiredSql": [], "tables": [],
  "finishedAt": "2026-01-02T03:04:05Z"}');
