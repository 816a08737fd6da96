BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0003');
CREATE TABLE bookings (
	vm_id TEXT NOT NULL, 
	host TEXT NOT NULL, 
	active BOOLEAN NOT NULL, 
	saved_mib BIGINT NOT NULL, 
	serial BIGINT NOT NULL, presumed BOOLEAN DEFAULT 0 NOT NULL, 
	CONSTRAINT pk_bookings PRIMARY KEY (vm_id, host), 
	CONSTRAINT fk_bookings_host FOREIGN KEY(host) REFERENCES hosts (name), 
	CONSTRAINT fk_bookings_vm_id FOREIGN KEY(vm_id) REFERENCES vms (id)
);
CREATE TABLE charges (
	id INTEGER NOT NULL, 
	job_id BIGINT NOT NULL, 
	project TEXT NOT NULL, 
	user TEXT NOT NULL, 
	cpus BIGINT NOT NULL, 
	memory_mib BIGINT NOT NULL, 
	start_at DOUBLE NOT NULL, 
	end_at DOUBLE NOT NULL, 
	CONSTRAINT pk_charges PRIMARY KEY (id)
);
INSERT INTO "charges" VALUES(1,1,'default','admin',1,128,1.79822176546806573871e+09,1.79822176822816848749e+09);
CREATE TABLE cluster (
	id TEXT NOT NULL, 
	epoch BIGINT NOT NULL, 
	recovering BOOLEAN NOT NULL, 
	roll_call_round BIGINT NOT NULL, 
	last_job BIGINT NOT NULL, 
	last_operation BIGINT NOT NULL, 
	last_mac BIGINT NOT NULL, 
	wants_pass BOOLEAN NOT NULL, 
	next_pass_at DOUBLE NOT NULL, 
	last_pass_s DOUBLE NOT NULL, 
	ticked_at DOUBLE NOT NULL, 
	listening_since DOUBLE NOT NULL, 
	CONSTRAINT pk_cluster PRIMARY KEY (id)
);
INSERT INTO "cluster" VALUES('bb9022bf85a2dd3ce24263b0b6833920',0,0,0,2,2,487287520088,0,1.79822176839283704753e+09,6.523609161376953125e-03,1.79822176801586747166e+09,1.79822176085291624068e+09);
CREATE TABLE delegations (
	job_id BIGINT NOT NULL, 
	cluster_id TEXT NOT NULL, 
	is_open BOOLEAN NOT NULL, 
	is_sent BOOLEAN NOT NULL, 
	is_doomed BOOLEAN NOT NULL, 
	due_at DOUBLE, 
	claim TEXT NOT NULL, 
	claimed_until DOUBLE, 
	remote TEXT, 
	CONSTRAINT pk_delegations PRIMARY KEY (job_id), 
	CONSTRAINT fk_delegations_job_id FOREIGN KEY(job_id) REFERENCES jobs (id)
);
CREATE TABLE events (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	at DOUBLE NOT NULL, 
	kind TEXT NOT NULL, 
	job_id BIGINT, 
	vm TEXT, 
	host TEXT, 
	user TEXT, 
	state VARCHAR(32), 
	message TEXT NOT NULL, 
	notice TEXT, 
	notify_at DOUBLE
);
INSERT INTO "events" VALUES(1,1.79822176028273510934e+09,'account',NULL,NULL,NULL,NULL,NULL,'user admin was issued token 1',NULL,NULL);
INSERT INTO "events" VALUES(2,1.79822176177485132213e+09,'host',NULL,NULL,'host1','admin',NULL,'host host1 was issued credentials',NULL,NULL);
INSERT INTO "events" VALUES(3,1.79822176181794071191e+09,'host',NULL,NULL,'host2','admin',NULL,'host host2 was issued credentials',NULL,NULL);
INSERT INTO "events" VALUES(4,1.79822176362209248546e+09,'host',NULL,NULL,'host1',NULL,NULL,'host host1 is up',NULL,NULL);
INSERT INTO "events" VALUES(5,1.79822176390610837934e+09,'host',NULL,NULL,'host2',NULL,NULL,'host host2 is up',NULL,NULL);
INSERT INTO "events" VALUES(6,1.79822176425739955899e+09,'catalog',NULL,NULL,NULL,'admin',NULL,'image notes was added',NULL,NULL);
INSERT INTO "events" VALUES(7,1.79822176480421686171e+09,'host',NULL,NULL,'host2','admin',NULL,'host host2 is draining',NULL,NULL);
INSERT INTO "events" VALUES(8,1.79822176542455983158e+09,'state',1,NULL,NULL,'admin','queued','job ended is queued',NULL,NULL);
INSERT INTO "events" VALUES(9,1.79822176546806573871e+09,'state',1,NULL,'host1',NULL,'starting','job ended is starting',NULL,NULL);
INSERT INTO "events" VALUES(10,1.79822176668659687039e+09,'state',1,NULL,'host1',NULL,'running','job ended is running','started',NULL);
INSERT INTO "events" VALUES(11,1.79822176715151715279e+09,'state',2,NULL,NULL,'admin','queued','job queued is queued',NULL,NULL);
INSERT INTO "events" VALUES(12,1.79822176791855454442e+09,'host',NULL,NULL,'host1','admin',NULL,'host host1 is draining',NULL,NULL);
INSERT INTO "events" VALUES(13,1.79822176796133828165e+09,'state',1,NULL,'host1','admin','stopping','job ended is stopping: it was destroyed by admin',NULL,NULL);
INSERT INTO "events" VALUES(14,1.79822176822816848749e+09,'operation',1,'ended','host1',NULL,NULL,'destroy of ended succeeded',NULL,NULL);
INSERT INTO "events" VALUES(15,1.79822176822816848749e+09,'state',1,NULL,'host1',NULL,'cancelled','job ended is cancelled: it was destroyed by admin',NULL,NULL);
CREATE TABLE folders (
	id TEXT NOT NULL, 
	user TEXT NOT NULL, 
	ref TEXT NOT NULL, 
	added_at DOUBLE NOT NULL, 
	CONSTRAINT pk_folders PRIMARY KEY (id)
);
CREATE TABLE hosts (
	name TEXT NOT NULL, 
	stamp TEXT NOT NULL, 
	changed_at DOUBLE NOT NULL, 
	token_digest TEXT NOT NULL, 
	signing_key TEXT NOT NULL, 
	broker_digest TEXT NOT NULL, 
	draining BOOLEAN NOT NULL, 
	evacuating BOOLEAN NOT NULL, 
	note TEXT NOT NULL, 
	labels TEXT NOT NULL, 
	projects TEXT NOT NULL, 
	health VARCHAR(32) NOT NULL, 
	reason TEXT, 
	strays TEXT NOT NULL, 
	save_mib_s DOUBLE, 
	restore_mib_s DOUBLE, 
	incarnation BIGINT NOT NULL, 
	version TEXT, 
	capacity TEXT NOT NULL, 
	capabilities TEXT NOT NULL, 
	foreign_cpus BIGINT NOT NULL, 
	foreign_memory_mib BIGINT NOT NULL, 
	images TEXT NOT NULL, 
	images_used_mib BIGINT NOT NULL, 
	CONSTRAINT pk_hosts PRIMARY KEY (name), 
	CONSTRAINT uq_hosts_token_digest UNIQUE (token_digest)
);
INSERT INTO "hosts" VALUES('host1','0c3dd13ac6ee4d92b4c914438eaa7794',1.79822176792246246341e+09,'79d35c239fcd767a36dc24704bdba6b483038ca34203e832de364e7c56147ab9','0fda80e0ca526e8daaa83ea55a44f6350862f1607a9aa6219dcd96c11da841ff','191930d2e1d0617a7d48faae6fd92ea8a912663ec5a88af79c5822877cd45916',1,0,'','{}','[]','up',NULL,'[]',NULL,NULL,1798221763,'0.1.0','{"cpu_overcommit":1.0,"cpus":1,"disk_mib":39726,"disk_overcommit":1.0,"memory_mib":256,"memory_overcommit":1.0,"resources":{}}','{"accel":"tcg","arch":"x86_64","bridges":[],"cpu_models":["486","Conroe","Nehalem","Opteron_G1","Opteron_G2","Penryn","Westmere","athlon","core2duo","coreduo","kvm32","kvm64","n270","pentium","pentium2","pentium3","qemu32","qemu64"],"labels":{"rack":"3"},"libvirt_version":"9.0.0","machines":["pc-i440fx-1.4","pc-i440fx-1.5","pc-i440fx-1.6","pc-i440fx-1.7","pc-i440fx-2.0","pc-i440fx-2.1","pc-i440fx-2.10","pc-i440fx-2.11","pc-i440fx-2.12","pc-i440fx-2.2","pc-i440fx-2.3","pc-i440fx-2.4","pc-i440fx-2.5","pc-i440fx-2.6","pc-i440fx-2.7","pc-i440fx-2.8","pc-i440fx-2.9","pc-i440fx-3.0","pc-i440fx-3.1","pc-i440fx-4.0","pc-i440fx-4.1","pc-i440fx-4.2","pc-i440fx-5.0","pc-i440fx-5.1","pc-i440fx-5.2","pc-i440fx-6.0","pc-i440fx-6.1","pc-i440fx-6.2","pc-i440fx-7.0","pc-i440fx-7.1","pc-i440fx-7.2"],"networks":[],"qemu_version":"7.2.22","shared_storage":null}',0,0,'["6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97"]',1);
INSERT INTO "hosts" VALUES('host2','7a742ff01ed34972a20f52a8855ba2af',1.79822176481251573562e+09,'f1918a6a486b72b22041b98134b8ea4b6eb0c1c91d14380be3e9c8f45beb2ce3','4c0de9779e35ccf3bbcbbd2c3e097a6a150940b0f14ad2388fe17a0c4cf9fb06','301bb1c9693e8bffd48fd78e90f287ba3e436d094b45819cd0baec85b52aa5b7',1,0,'','{}','[]','up',NULL,'[]',NULL,NULL,1798221763,'0.1.0','{"cpu_overcommit":1.0,"cpus":1,"disk_mib":39726,"disk_overcommit":1.0,"memory_mib":256,"memory_overcommit":1.0,"resources":{}}','{"accel":"tcg","arch":"x86_64","bridges":[],"cpu_models":["486","Conroe","Nehalem","Opteron_G1","Opteron_G2","Penryn","Westmere","athlon","core2duo","coreduo","kvm32","kvm64","n270","pentium","pentium2","pentium3","qemu32","qemu64"],"labels":{"rack":"3"},"libvirt_version":"9.0.0","machines":["pc-i440fx-1.4","pc-i440fx-1.5","pc-i440fx-1.6","pc-i440fx-1.7","pc-i440fx-2.0","pc-i440fx-2.1","pc-i440fx-2.10","pc-i440fx-2.11","pc-i440fx-2.12","pc-i440fx-2.2","pc-i440fx-2.3","pc-i440fx-2.4","pc-i440fx-2.5","pc-i440fx-2.6","pc-i440fx-2.7","pc-i440fx-2.8","pc-i440fx-2.9","pc-i440fx-3.0","pc-i440fx-3.1","pc-i440fx-4.0","pc-i440fx-4.1","pc-i440fx-4.2","pc-i440fx-5.0","pc-i440fx-5.1","pc-i440fx-5.2","pc-i440fx-6.0","pc-i440fx-6.1","pc-i440fx-6.2","pc-i440fx-7.0","pc-i440fx-7.1","pc-i440fx-7.2"],"networks":[],"qemu_version":"7.2.22","shared_storage":null}',0,0,'[]',0);
CREATE TABLE images (
	id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	project TEXT, 
	shared BOOLEAN NOT NULL, 
	sha256 TEXT NOT NULL, 
	format VARCHAR(32) NOT NULL, 
	size_bytes BIGINT NOT NULL, 
	arch TEXT NOT NULL, 
	disk_mib BIGINT NOT NULL, 
	memory_mib BIGINT NOT NULL, 
	added_at DOUBLE NOT NULL, 
	CONSTRAINT pk_images PRIMARY KEY (id)
);
INSERT INTO "images" VALUES(1,'tick',NULL,1,'6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97','raw',1048576,'x86_64',1,128,1.79822176023479366304e+09);
INSERT INTO "images" VALUES(2,'notes',NULL,1,'b462d91592e755be026a1a1fe90f85a75c20bfcf10b459fad1bdc158a8dec703','raw',512,'x86_64',1,1024,1.79822176425739955899e+09);
CREATE TABLE jobs (
	id BIGINT NOT NULL, 
	name TEXT NOT NULL, 
	project TEXT NOT NULL, 
	user TEXT NOT NULL, 
	submitted_at DOUBLE NOT NULL, 
	idempotency_key TEXT, 
	request_digest TEXT NOT NULL, 
	spec TEXT NOT NULL, 
	user_data TEXT, 
	size TEXT NOT NULL, 
	image TEXT NOT NULL, 
	arch TEXT NOT NULL, 
	needs TEXT NOT NULL, 
	zone TEXT, 
	state VARCHAR(32) NOT NULL, 
	reason TEXT, 
	revision BIGINT NOT NULL, 
	changed_at DOUBLE NOT NULL, 
	started_at DOUBLE, 
	ended_at DOUBLE, 
	in_queue BOOLEAN NOT NULL, 
	queued_at DOUBLE NOT NULL, 
	slot TEXT, 
	granted_hosts TEXT, 
	estimated_start DOUBLE, 
	fresh BOOLEAN NOT NULL, 
	has_run BOOLEAN NOT NULL, 
	failed_on TEXT NOT NULL, 
	resumes BOOLEAN NOT NULL, 
	fallback VARCHAR(32), 
	suspensions BIGINT NOT NULL, 
	spared_until DOUBLE, 
	used_s DOUBLE NOT NULL, 
	clock_since DOUBLE, 
	warns_at DOUBLE, 
	expires_at DOUBLE, 
	disk_expires_at DOUBLE, change BIGINT DEFAULT '0' NOT NULL, 
	CONSTRAINT pk_jobs PRIMARY KEY (id)
);
INSERT INTO "jobs" VALUES(1,'ended','default','admin',1.79822176542455983158e+09,'37f629f866474bfdb2a226719053a8d3','6f2b981708841538b0a1209222f283bbe88dc8a2ec7b664cc934643249e4f1ba','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":null,"image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'cancelled','it was destroyed by admin',4,1.79822176822816848749e+09,1.79822176668659687039e+09,1.79822176822816848749e+09,0,1.79822176542455983158e+09,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,1.54157161712646484375e+00,NULL,NULL,NULL,NULL,8);
INSERT INTO "jobs" VALUES(2,'queued','default','admin',1.79822176715151715279e+09,'54bf38d18f9744eea6b5e1847b856fc4','e5326500ec16df68b46e793d6a8fb0ee259ec3b83e1987492ab8cb079fa1064a','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":null,"image":"notes","keep":false,"memory_mib":64,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":64}','{"format":"raw","sha256":"b462d91592e755be026a1a1fe90f85a75c20bfcf10b459fad1bdc158a8dec703","size_bytes":512}','x86_64','[]',NULL,'queued','no host is working',2,1.79822176793138217929e+09,NULL,NULL,1,1.79822176715151715279e+09,NULL,NULL,NULL,1,0,'[]',0,NULL,0,NULL,0.0,NULL,NULL,NULL,NULL,6);
CREATE TABLE maintenance (
	id INTEGER NOT NULL, 
	host TEXT NOT NULL, 
	start_at DOUBLE NOT NULL, 
	end_at DOUBLE NOT NULL, 
	note TEXT NOT NULL, 
	CONSTRAINT pk_maintenance PRIMARY KEY (id), 
	CONSTRAINT fk_maintenance_host FOREIGN KEY(host) REFERENCES hosts (name) ON DELETE CASCADE
);
CREATE TABLE networks (
	name TEXT NOT NULL, 
	kind VARCHAR(32) NOT NULL, 
	source TEXT, 
	projects TEXT, 
	CONSTRAINT pk_networks PRIMARY KEY (name)
);
INSERT INTO "networks" VALUES('default','user',NULL,NULL);
CREATE TABLE operations (
	id BIGINT NOT NULL, 
	vm_id TEXT NOT NULL, 
	occupies TEXT, 
	kind VARCHAR(32) NOT NULL, 
	state VARCHAR(32) NOT NULL, 
	created_at DOUBLE NOT NULL, 
	ended_at DOUBLE, 
	progress DOUBLE, 
	error TEXT, 
	result TEXT, 
	action VARCHAR(32) NOT NULL, 
	host TEXT NOT NULL, 
	number BIGINT NOT NULL, 
	details TEXT NOT NULL, 
	issued_at DOUBLE NOT NULL, 
	send_at DOUBLE, 
	sends BIGINT NOT NULL, 
	failures BIGINT NOT NULL, 
	source TEXT, 
	target TEXT, 
	seen_power VARCHAR(32), 
	was_paused BOOLEAN, 
	fate VARCHAR(32), 
	keeps_disks BOOLEAN, 
	force_at DOUBLE, 
	image TEXT, 
	image_name TEXT, 
	CONSTRAINT pk_operations PRIMARY KEY (id), 
	CONSTRAINT fk_operations_occupies FOREIGN KEY(occupies) REFERENCES vms (id), 
	CONSTRAINT fk_operations_vm_id FOREIGN KEY(vm_id) REFERENCES vms (id)
);
INSERT INTO "operations" VALUES(1,'39431a2a-b0c7-445d-b63b-47e5e9f7bcac',NULL,'start','succeeded',1.79822176546806573871e+09,1.79822176668659687039e+09,NULL,NULL,NULL,'start','host1',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.79822176546806573871e+09,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(2,'39431a2a-b0c7-445d-b63b-47e5e9f7bcac',NULL,'destroy','succeeded',1.79822176796133828165e+09,1.79822176822816848749e+09,NULL,NULL,NULL,'destroy','host1',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.79822176796133828165e+09,NULL,1,0,NULL,NULL,NULL,NULL,'cancelled',0,NULL,NULL,NULL);
CREATE TABLE projects (
	name TEXT NOT NULL, 
	terms TEXT NOT NULL, 
	CONSTRAINT pk_projects PRIMARY KEY (name)
);
INSERT INTO "projects" VALUES('default','{"max_advance_s":null,"max_cpus":null,"max_disk_mib":null,"max_memory_mib":null,"max_reserved_cpu_hours":null,"private_cpus":0,"private_memory_mib":0,"rights":[],"share":1.0,"ttl_s":86400}');
CREATE TABLE pulses (
	host TEXT NOT NULL, 
	serial BIGINT NOT NULL, 
	cleared_serial BIGINT NOT NULL, 
	seen_at DOUBLE, 
	clock_offset_s DOUBLE NOT NULL, 
	fence_tried_at DOUBLE, 
	samples TEXT NOT NULL, 
	answered_round BIGINT NOT NULL, 
	answer TEXT, 
	CONSTRAINT pk_pulses PRIMARY KEY (host), 
	CONSTRAINT fk_pulses_host FOREIGN KEY(host) REFERENCES hosts (name)
);
INSERT INTO "pulses" VALUES('host1',3861651831520231428,3861651831520231429,1.79822176764249873166e+09,-0.0194704532623291,NULL,'[["39431a2a-b0c7-445d-b63b-47e5e9f7bcac",0.0,44,1,512,0,0,0]]',0,NULL);
INSERT INTO "pulses" VALUES('host2',3861651831520231427,0,1.7982217679247136116e+09,-5.9521198272705078125e-03,NULL,'[]',0,NULL);
CREATE TABLE remote_operations (
	id BIGINT NOT NULL, 
	job_id BIGINT NOT NULL, 
	remote_id BIGINT NOT NULL, 
	CONSTRAINT pk_remote_operations PRIMARY KEY (id), 
	CONSTRAINT fk_remote_operations_job_id FOREIGN KEY(job_id) REFERENCES jobs (id)
);
CREATE TABLE tokens (
	id INTEGER NOT NULL, 
	user TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	expires_at DOUBLE, 
	CONSTRAINT pk_tokens PRIMARY KEY (id), 
	CONSTRAINT fk_tokens_user FOREIGN KEY(user) REFERENCES users (name), 
	CONSTRAINT uq_tokens_digest UNIQUE (digest)
);
INSERT INTO "tokens" VALUES(1,'admin','489f51829103c4d612db821b30ba52d49afaa869df1ddfd6b6841d72c0057039',1.79822176028273510934e+09,NULL);
CREATE TABLE users (
	name TEXT NOT NULL, 
	admin BOOLEAN NOT NULL, 
	projects TEXT NOT NULL, 
	CONSTRAINT pk_users PRIMARY KEY (name)
);
INSERT INTO "users" VALUES('admin',1,'["default"]');
CREATE TABLE uses (
	project TEXT NOT NULL, 
	user TEXT NOT NULL, 
	cpu_s DOUBLE NOT NULL, 
	memory_mib_s DOUBLE NOT NULL, 
	as_of DOUBLE NOT NULL, 
	CONSTRAINT pk_uses PRIMARY KEY (project, user)
);
INSERT INTO "uses" VALUES('default','admin',2.76009838337354729276e+00,3.53292593071814053484e+02,1.79822176822816848749e+09);
CREATE TABLE vms (
	id TEXT NOT NULL, 
	job_id BIGINT NOT NULL, 
	"index" BIGINT NOT NULL, 
	state VARCHAR(32) NOT NULL, 
	host TEXT, 
	orders BIGINT NOT NULL, 
	has_disks BOOLEAN NOT NULL, 
	may_be_unbuilt BOOLEAN NOT NULL, 
	interfaces TEXT NOT NULL, 
	addresses TEXT NOT NULL, 
	hardware TEXT, 
	cdrom TEXT, 
	awaits_command BOOLEAN NOT NULL, 
	exit_status BIGINT, 
	charged_since DOUBLE, 
	unmoved_until DOUBLE, 
	CONSTRAINT pk_vms PRIMARY KEY (id), 
	CONSTRAINT fk_vms_job_id FOREIGN KEY(job_id) REFERENCES jobs (id)
);
INSERT INTO "vms" VALUES('39431a2a-b0c7-445d-b63b-47e5e9f7bcac',1,0,'cancelled','host1',2,0,0,'[{"kind":"user","mac":"52:71:74:99:7b:57","network":"default","source":null}]','[]',NULL,NULL,0,NULL,NULL,NULL);
INSERT INTO "vms" VALUES('b08fe645-f925-4861-b134-954a6ceff087',2,0,'queued',NULL,0,0,0,'[{"kind":"user","mac":"52:71:74:99:7b:58","network":"default","source":null}]','[]',NULL,NULL,0,NULL,NULL,NULL);
CREATE TABLE zones (
	cluster_id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	url TEXT NOT NULL, 
	token TEXT NOT NULL, 
	ca_file TEXT, 
	weight_offset DOUBLE NOT NULL, 
	weight_scale DOUBLE NOT NULL, 
	online BOOLEAN NOT NULL, 
	failures BIGINT NOT NULL, 
	last_error TEXT, 
	last_error_at DOUBLE, 
	seen_at DOUBLE NOT NULL, 
	poll_at DOUBLE NOT NULL, 
	summary TEXT NOT NULL, 
	CONSTRAINT pk_zones PRIMARY KEY (cluster_id), 
	CONSTRAINT uq_zones_name UNIQUE (name)
);
CREATE INDEX ix_charges_end_at ON charges (end_at);
CREATE INDEX ix_charges_job_id ON charges (job_id);
CREATE INDEX ix_events_at ON events (at);
CREATE INDEX ix_events_job_id ON events (job_id);
CREATE INDEX ix_events_notify_at ON events (notify_at);
CREATE INDEX ix_folders_added_at ON folders (added_at);
CREATE INDEX ix_hosts_health ON hosts (health);
CREATE INDEX ix_images_name ON images (name);
CREATE INDEX ix_jobs_disk_expires_at ON jobs (disk_expires_at);
CREATE INDEX ix_jobs_expires_at ON jobs (expires_at);
CREATE INDEX ix_jobs_granted_hosts ON jobs (granted_hosts);
CREATE INDEX ix_jobs_in_queue_user ON jobs (in_queue, user);
CREATE INDEX ix_jobs_name_project ON jobs (name, project);
CREATE INDEX ix_jobs_state ON jobs (state);
CREATE UNIQUE INDEX ix_jobs_user_idempotency_key ON jobs (user, idempotency_key);
CREATE INDEX ix_jobs_warns_at ON jobs (warns_at);
CREATE INDEX ix_delegations_due_at ON delegations (due_at);
CREATE INDEX ix_delegations_is_open ON delegations (is_open);
CREATE INDEX ix_tokens_user ON tokens (user);
CREATE INDEX ix_vms_awaits_command ON vms (awaits_command);
CREATE INDEX ix_vms_job_id ON vms (job_id);
CREATE INDEX ix_bookings_host ON bookings (host);
CREATE INDEX ix_operations_ended_at ON operations (ended_at);
CREATE INDEX ix_operations_occupies ON operations (occupies);
CREATE INDEX ix_operations_send_at ON operations (send_at);
CREATE INDEX ix_operations_state_host ON operations (state, host);
CREATE INDEX ix_operations_vm_id ON operations (vm_id);
CREATE INDEX ix_jobs_change ON jobs (change);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('events',15);
COMMIT;
