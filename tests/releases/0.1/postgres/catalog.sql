--
-- PostgreSQL database dump
--

\restrict 4oGpTbVeHQGmOfklhAE8Gigg12CPkIzFaVE8kDr2N57aZNFBJyATt4zWaTr8kNa

-- Dumped from database version 18.6
-- Dumped by pg_dump version 18.6

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET transaction_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: _sqlx_migrations; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public._sqlx_migrations (
    version bigint NOT NULL,
    description text NOT NULL,
    installed_on timestamp with time zone DEFAULT now() NOT NULL,
    success boolean NOT NULL,
    checksum bytea NOT NULL,
    execution_time bigint NOT NULL
);


--
-- Name: corpora; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.corpora (
    number bigint NOT NULL,
    id text,
    profile text NOT NULL,
    created_at bigint NOT NULL,
    next_place bigint DEFAULT 0 NOT NULL,
    changes bigint DEFAULT 0 NOT NULL,
    wanted_changes bigint DEFAULT 0 NOT NULL,
    indexed_changes bigint DEFAULT 0 NOT NULL,
    index_blob text,
    size bigint DEFAULT 0 NOT NULL
);


--
-- Name: events; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.events (
    session text NOT NULL,
    "position" bigint NOT NULL,
    entry text NOT NULL
);


--
-- Name: failures; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.failures (
    job text NOT NULL,
    "position" bigint NOT NULL,
    failure text NOT NULL
);


--
-- Name: items; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.items (
    corpus bigint NOT NULL,
    key bigint NOT NULL,
    id text NOT NULL,
    place bigint NOT NULL,
    hash bigint NOT NULL,
    text text NOT NULL,
    metadata text NOT NULL
);


--
-- Name: jobs; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.jobs (
    id text NOT NULL,
    corpus bigint NOT NULL,
    source text NOT NULL,
    state text NOT NULL,
    error text DEFAULT ''::text NOT NULL,
    created_at bigint NOT NULL,
    heard_at bigint NOT NULL,
    wanted_changes bigint DEFAULT 0 NOT NULL,
    expected bigint NOT NULL,
    staged bigint DEFAULT 0 NOT NULL,
    ingested bigint DEFAULT 0 NOT NULL,
    unchanged bigint DEFAULT 0 NOT NULL,
    shortened bigint DEFAULT 0 NOT NULL,
    failed bigint DEFAULT 0 NOT NULL,
    deleted bigint DEFAULT 0 NOT NULL
);


--
-- Name: segments; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.segments (
    corpus bigint NOT NULL,
    first_place bigint NOT NULL,
    records bigint NOT NULL,
    blob text NOT NULL
);


--
-- Name: sessions; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.sessions (
    id text NOT NULL,
    corpus bigint NOT NULL,
    name text NOT NULL,
    settings text NOT NULL,
    created_at bigint NOT NULL
);


--
-- Name: store; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.store (
    one bigint NOT NULL,
    id text NOT NULL
);


--
-- Name: tasks; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.tasks (
    corpus bigint NOT NULL,
    first_place bigint NOT NULL,
    job text,
    blob text,
    attempts bigint DEFAULT 0 NOT NULL,
    holder text DEFAULT ''::text NOT NULL,
    leased_until bigint DEFAULT 0 NOT NULL,
    queued_at bigint NOT NULL
);


--
-- Name: withdrawals; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.withdrawals (
    corpus bigint NOT NULL,
    id text NOT NULL,
    before_place bigint NOT NULL
);


--
-- Data for Name: _sqlx_migrations; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public._sqlx_migrations (version, description, installed_on, success, checksum, execution_time) FROM stdin;
1		2027-01-05 19:36:22.930517+00	t	\\x063ee7add775959c3d24fccbe159fc9e6f312d2ea1fa984070e19b4551e6da4d043df074126db7026590e0b7f732c740	31729579
\.


--
-- Data for Name: corpora; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.corpora (number, id, profile, created_at, next_place, changes, wanted_changes, indexed_changes, index_blob, size) FROM stdin;
41993922367545	graph	{"kind":"graph","model":"","fingerprint":"","width":128,"columns":["degree","neighbours"],"ids":"own","text_columns":[]}	1799177784503	40	1	1	1	index-01a2e75a4cf973ea9d73452ef98510ea-cdc8309a4969bb9aba95eba951454be3	40
124523383424540	vectors	{"kind":"vectors","model":"","fingerprint":"","width":16,"columns":[],"ids":"row_numbers","text_columns":[]}	1799177784386	60	1	1	1	index-01a2e75a4c7e70a087a45a0393dc85bf-43c4d14a9b5b1b829d709a14218f07a5	60
87152145825703	texts	{"kind":"texts","model":"minilm","fingerprint":"cefa36a9038015c9f1f8e868257b521f","width":384,"columns":["channel"],"ids":{"column":"id"},"text_columns":[]}	1799177783295	93	3	3	3	index-01a2e75a5287714a9c637e45b843d20a-32e0909b32dda8e1ea91370daf9356f2	91
48530497358707	table	{"kind":"table","model":"","fingerprint":"","width":0,"columns":["price","colour","listed"],"ids":"row_numbers","text_columns":[]}	1799177784631	80	1	1	1	index-01a2e75a4d677141872e456ce5c02a10-b3d9b461958c08570d7240a9566071a5	80
90309452867630	photos	{"kind":"images","model":"resnet18","fingerprint":"9a2ade37c600b7b3eece15093ef57444","width":512,"columns":[],"ids":"own","text_columns":[]}	1799177784108	12	1	1	1	index-01a2e75a4bfe774fb44a126f299e0d5c-181441aa95e598c3aab1a2d76dede3a8	12
\.


--
-- Data for Name: events; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.events (session, "position", entry) FROM stdin;
01a2e75a4e907242b2f1a5725a20d87c	0	{"asked":{"author":"first","keys":[1],"at":1799177784992}}
01a2e75a4e907242b2f1a5725a20d87c	1	{"did":{"event":{"labels":[{"key":1,"verdict":"relevant","author":"first"}]}}}
01a2e75a4e907242b2f1a5725a20d87c	2	{"asked":{"author":"first","keys":[81],"at":1799177785005}}
01a2e75a4e907242b2f1a5725a20d87c	3	{"did":{"event":{"labels":[{"key":81,"verdict":"irrelevant","author":"first"}]}}}
01a2e75a4e907242b2f1a5725a20d87c	4	{"asked":{"author":"first","keys":[48],"at":1799177785015}}
01a2e75a4e907242b2f1a5725a20d87c	5	{"did":{"event":{"labels":[{"key":48,"verdict":"relevant","author":"first"}]}}}
01a2e75a4e907242b2f1a5725a20d87c	6	{"asked":{"author":"first","keys":[4],"at":1799177785025}}
01a2e75a4e907242b2f1a5725a20d87c	7	{"did":{"event":{"labels":[{"key":4,"verdict":"irrelevant","author":"first"}]}}}
01a2e75a4e907242b2f1a5725a20d87c	8	{"asked":{"author":"first","keys":[36],"at":1799177785036}}
01a2e75a4e907242b2f1a5725a20d87c	9	{"did":{"event":{"labels":[{"key":36,"verdict":"relevant","author":"first"}]}}}
01a2e75a4e907242b2f1a5725a20d87c	10	{"asked":{"author":"first","keys":[56],"at":1799177785046}}
01a2e75a4e907242b2f1a5725a20d87c	11	{"did":{"event":{"labels":[{"key":56,"verdict":"irrelevant","author":"first"}]}}}
01a2e75a4e907242b2f1a5725a20d87c	12	{"asked":{"author":"second","keys":[69],"at":1799177785055}}
01a2e75a4e907242b2f1a5725a20d87c	13	{"did":{"event":{"labels":[{"key":69,"verdict":"irrelevant","author":"second"}]}}}
01a2e75a4e907242b2f1a5725a20d87c	14	{"asked":{"author":"second","keys":[54],"at":1799177785063}}
01a2e75a4e907242b2f1a5725a20d87c	15	{"did":{"event":{"labels":[{"key":54,"verdict":"irrelevant","author":"second"}]}}}
01a2e75a4e907242b2f1a5725a20d87c	16	{"asked":{"author":"second","keys":[29],"at":1799177785072}}
01a2e75a4e907242b2f1a5725a20d87c	17	{"did":{"event":{"labels":[{"key":29,"verdict":"relevant","author":"second"}]}}}
01a2e75a4e907242b2f1a5725a20d87c	18	{"asked":{"author":"second","keys":[68],"at":1799177785080}}
01a2e75a4e907242b2f1a5725a20d87c	19	{"did":{"event":{"labels":[{"key":68,"verdict":"relevant","author":"second"}]}}}
01a2e75a4e907242b2f1a5725a20d87c	20	{"asked":{"author":"second","keys":[25],"at":1799177785089}}
01a2e75a4e907242b2f1a5725a20d87c	21	{"did":{"event":{"labels":[{"key":25,"verdict":"irrelevant","author":"second"}]}}}
01a2e75a4e907242b2f1a5725a20d87c	22	{"did":{"event":{"undo":{"key":56,"author":"first"}},"request_id":"undo"}}
01a2e75a4e907242b2f1a5725a20d87c	23	{"asked":{"author":"second","keys":[57],"at":1799177785103}}
01a2e75a4e907242b2f1a5725a20d87c	24	{"did":{"event":{"labels":[{"key":57,"verdict":"skip","author":"second"}]}}}
01a2e75a4e907242b2f1a5725a20d87c	25	{"did":{"event":{"labels":[{"key":90,"verdict":"relevant"}]},"request_id":"once"}}
01a2e75a4e907242b2f1a5725a20d87c	26	{"did":{"event":{"labels":[{"key":89,"verdict":"irrelevant"}]}}}
01a2e75a4f2073ada936e2f30ced995b	0	{"asked":{"author":"first","keys":[1],"at":1799177784992}}
01a2e75a4f2073ada936e2f30ced995b	1	{"did":{"event":{"labels":[{"key":1,"verdict":"relevant","author":"first"}]}}}
01a2e75a4f2073ada936e2f30ced995b	2	{"asked":{"author":"first","keys":[81],"at":1799177785005}}
01a2e75a4f2073ada936e2f30ced995b	3	{"did":{"event":{"labels":[{"key":81,"verdict":"irrelevant","author":"first"}]}}}
01a2e75a4f2073ada936e2f30ced995b	4	{"asked":{"author":"first","keys":[48],"at":1799177785015}}
01a2e75a4f2073ada936e2f30ced995b	5	{"did":{"event":{"labels":[{"key":48,"verdict":"relevant","author":"first"}]}}}
01a2e75a4f2073ada936e2f30ced995b	6	{"asked":{"author":"first","keys":[4],"at":1799177785025}}
01a2e75a4f2073ada936e2f30ced995b	7	{"did":{"event":{"labels":[{"key":4,"verdict":"irrelevant","author":"first"}]}}}
01a2e75a4f2073ada936e2f30ced995b	8	{"asked":{"author":"first","keys":[36],"at":1799177785036}}
01a2e75a4f2073ada936e2f30ced995b	9	{"did":{"event":{"labels":[{"key":36,"verdict":"relevant","author":"first"}]}}}
01a2e75a4f2073ada936e2f30ced995b	10	{"asked":{"author":"first","keys":[56],"at":1799177785046}}
01a2e75a4f2073ada936e2f30ced995b	11	{"did":{"event":{"labels":[{"key":56,"verdict":"irrelevant","author":"first"}]}}}
01a2e75a4f2073ada936e2f30ced995b	12	{"asked":{"author":"second","keys":[69],"at":1799177785055}}
01a2e75a4f2073ada936e2f30ced995b	13	{"did":{"event":{"labels":[{"key":69,"verdict":"irrelevant","author":"second"}]}}}
01a2e75a4f2073ada936e2f30ced995b	14	{"asked":{"author":"second","keys":[54],"at":1799177785063}}
01a2e75a4f2073ada936e2f30ced995b	15	{"did":{"event":{"labels":[{"key":54,"verdict":"irrelevant","author":"second"}]}}}
01a2e75a4f2073ada936e2f30ced995b	16	{"asked":{"author":"second","keys":[29],"at":1799177785072}}
01a2e75a4f2073ada936e2f30ced995b	17	{"did":{"event":{"labels":[{"key":29,"verdict":"relevant","author":"second"}]}}}
01a2e75a4f2073ada936e2f30ced995b	18	{"asked":{"author":"second","keys":[68],"at":1799177785080}}
01a2e75a4f2073ada936e2f30ced995b	19	{"did":{"event":{"labels":[{"key":68,"verdict":"relevant","author":"second"}]}}}
01a2e75a4f2073ada936e2f30ced995b	20	{"asked":{"author":"second","keys":[25],"at":1799177785089}}
01a2e75a4f2073ada936e2f30ced995b	21	{"did":{"event":{"labels":[{"key":25,"verdict":"irrelevant","author":"second"}]}}}
01a2e75a4f2073ada936e2f30ced995b	22	{"did":{"event":{"undo":{"key":56,"author":"first"}},"request_id":"undo"}}
01a2e75a4f2073ada936e2f30ced995b	23	{"asked":{"author":"second","keys":[57],"at":1799177785103}}
01a2e75a4f2073ada936e2f30ced995b	24	{"did":{"event":{"labels":[{"key":57,"verdict":"skip","author":"second"}]}}}
01a2e75a4f2073ada936e2f30ced995b	25	{"did":{"event":{"labels":[{"key":90,"verdict":"relevant"}]},"request_id":"once"}}
01a2e75a4f2073ada936e2f30ced995b	26	{"did":{"event":{"labels":[{"key":89,"verdict":"irrelevant"}]}}}
01a2e75a4f29700db93e1abcdbae80e7	0	{"did":{"event":{"labels":[{"key":80,"verdict":"irrelevant"}]}}}
01a2e75a4f29700db93e1abcdbae80e7	1	{"did":{"event":{"labels":[{"key":36,"verdict":"irrelevant"}]}}}
01a2e75a4f29700db93e1abcdbae80e7	2	{"did":{"event":{"labels":[{"key":76,"verdict":"irrelevant"}]}}}
01a2e75a4f29700db93e1abcdbae80e7	3	{"did":{"event":{"labels":[{"key":89,"verdict":"irrelevant"}]}}}
01a2e75a4f29700db93e1abcdbae80e7	4	{"did":{"event":{"labels":[{"key":45,"verdict":"irrelevant"}]}}}
01a2e75a4f29700db93e1abcdbae80e7	5	{"did":{"event":{"labels":[{"key":81,"verdict":"relevant"}]}}}
01a2e75a4f29700db93e1abcdbae80e7	6	{"did":{"event":{"labels":[{"key":3,"verdict":"relevant"}]}}}
01a2e75a4f29700db93e1abcdbae80e7	7	{"did":{"event":{"labels":[{"key":10,"verdict":"relevant"}]}}}
01a2e75a51167749b57ce44291fe40fd	3	{"did":{"event":{"labels":[{"key":53,"verdict":"irrelevant"}]}}}
01a2e75a51167749b57ce44291fe40fd	4	{"did":{"event":{"labels":[{"key":46,"verdict":"relevant"}]}}}
01a2e75a51167749b57ce44291fe40fd	5	{"did":{"event":{"labels":[{"key":6,"verdict":"relevant"}]}}}
01a2e75a51167749b57ce44291fe40fd	6	{"did":{"event":{"labels":[{"key":32,"verdict":"irrelevant"}]}}}
01a2e75a51167749b57ce44291fe40fd	7	{"did":{"event":{"labels":[{"key":37,"verdict":"irrelevant"}]}}}
01a2e75a51167749b57ce44291fe40fd	8	{"did":{"event":{"labels":[{"key":12,"verdict":"irrelevant"}]}}}
01a2e75a517f751895de6a0c9d3c32b6	5	{"did":{"event":{"labels":[{"key":3,"verdict":"relevant"}]}}}
01a2e75a517f751895de6a0c9d3c32b6	6	{"did":{"event":{"labels":[{"key":38,"verdict":"irrelevant","failed_groups":1}]}}}
01a2e75a517f751895de6a0c9d3c32b6	7	{"did":{"event":{"labels":[{"key":77,"verdict":"relevant"}]}}}
01a2e75a517f751895de6a0c9d3c32b6	8	{"did":{"event":{"labels":[{"key":71,"verdict":"irrelevant","failed_groups":3}]}}}
01a2e75a517f751895de6a0c9d3c32b6	9	{"did":{"event":{"labels":[{"key":25,"verdict":"relevant"}]}}}
01a2e75a517f751895de6a0c9d3c32b6	10	{"did":{"event":{"labels":[{"key":8,"verdict":"irrelevant","failed_groups":1}]}}}
01a2e75a517f751895de6a0c9d3c32b6	11	{"did":{"event":{"labels":[{"key":73,"verdict":"relevant"}]}}}
01a2e75a4f29700db93e1abcdbae80e7	8	{"did":{"event":{"audit":{"known":3,"results":{"size":4,"asked":[11,44,83,46],"expected":0.0},"others":[{"size":10,"asked":[20,2,69],"expected":1.4902344915500054},{"size":20,"asked":[87,88,39],"expected":1.6764524396978893},{"size":49,"asked":[54,33],"expected":2.9853553923175884}],"questions":[69,20,33,2,88,46,39,11,83,87,44,54]}}}}
01a2e75a51167749b57ce44291fe40fd	1	{"did":{"event":{"prune":["1"]}}}
01a2e75a4f29700db93e1abcdbae80e7	9	{"did":{"event":{"labels":[{"key":69,"verdict":"irrelevant"}]}}}
01a2e75a4f29700db93e1abcdbae80e7	10	{"did":{"event":{"labels":[{"key":20,"verdict":"irrelevant"}]}}}
01a2e75a4f29700db93e1abcdbae80e7	11	{"did":{"event":{"labels":[{"key":33,"verdict":"irrelevant"}]}}}
01a2e75a4f29700db93e1abcdbae80e7	12	{"did":{"event":{"labels":[{"key":2,"verdict":"irrelevant"}]}}}
01a2e75a4f29700db93e1abcdbae80e7	13	{"did":{"event":{"labels":[{"key":88,"verdict":"irrelevant"}]}}}
01a2e75a4f29700db93e1abcdbae80e7	14	{"did":{"event":{"labels":[{"key":46,"verdict":"relevant"}]}}}
01a2e75a4f29700db93e1abcdbae80e7	15	{"did":{"event":{"labels":[{"key":39,"verdict":"irrelevant"}]}}}
01a2e75a4f29700db93e1abcdbae80e7	16	{"did":{"event":{"labels":[{"key":11,"verdict":"irrelevant"}]}}}
01a2e75a4f29700db93e1abcdbae80e7	17	{"did":{"event":{"labels":[{"key":83,"verdict":"irrelevant"}]}}}
01a2e75a4f29700db93e1abcdbae80e7	18	{"did":{"event":{"labels":[{"key":87,"verdict":"irrelevant"}]}}}
01a2e75a4f29700db93e1abcdbae80e7	19	{"did":{"event":{"labels":[{"key":44,"verdict":"relevant"}]}}}
01a2e75a4f29700db93e1abcdbae80e7	20	{"did":{"event":{"labels":[{"key":54,"verdict":"irrelevant"}]}}}
01a2e75a4fa275b39d23e258b9b110e9	0	{"did":{"event":{"labels":[{"key":0,"verdict":"relevant"}]}}}
01a2e75a51167749b57ce44291fe40fd	2	{"did":{"event":{"split":{"parent":"2","witnesses":[[22,26,6,30,2,58,10,18],[14,42,54,38,50,34,46]]}}}}
01a2e75a515074d583a497d92439c95c	0	{"did":{"event":{"labels":[{"key":1,"verdict":"relevant"}]}}}
01a2e75a515074d583a497d92439c95c	1	{"did":{"event":{"labels":[{"key":5,"verdict":"relevant"}]}}}
01a2e75a515074d583a497d92439c95c	2	{"did":{"event":{"labels":[{"key":15,"verdict":"irrelevant"}]}}}
01a2e75a515074d583a497d92439c95c	3	{"did":{"event":{"labels":[{"key":18,"verdict":"irrelevant"}]}}}
01a2e75a515074d583a497d92439c95c	4	{"did":{"event":{"labels":[{"key":20,"verdict":"irrelevant"}]}}}
01a2e75a515074d583a497d92439c95c	5	{"did":{"event":{"labels":[{"key":19,"verdict":"irrelevant"}]}}}
01a2e75a515074d583a497d92439c95c	6	{"did":{"event":{"labels":[{"key":25,"verdict":"irrelevant"}]}}}
01a2e75a515074d583a497d92439c95c	7	{"did":{"event":{"labels":[{"key":3,"verdict":"relevant"}]}}}
01a2e75a4fa275b39d23e258b9b110e9	1	{"did":{"event":{"labels":[{"key":87,"verdict":"irrelevant"}]}}}
01a2e75a4fa275b39d23e258b9b110e9	2	{"did":{"event":{"labels":[{"key":41,"verdict":"irrelevant"}]}}}
01a2e75a4fa275b39d23e258b9b110e9	3	{"did":{"event":{"labels":[{"key":57,"verdict":"irrelevant"}]}}}
01a2e75a4fa275b39d23e258b9b110e9	4	{"did":{"event":{"labels":[{"key":52,"verdict":"irrelevant"}]}}}
01a2e75a4fa275b39d23e258b9b110e9	5	{"did":{"event":{"labels":[{"key":17,"verdict":"irrelevant"}]}}}
01a2e75a51167749b57ce44291fe40fd	0	{"did":{"event":{"split":{"parent":"","witnesses":[[7,39,15,23,31,35,3,51,55,11,43,47,19,27,59],[22,26,14,42,54,38,50,34,46,6,30,2,58,10,18],[9,21,49,5,1,17,29,37,45,13,25,33,41,53,57],[4,16,40,0,32,36,52,12,48,28,8,20,24,44,56]]}}}}
01a2e75a517f751895de6a0c9d3c32b6	0	{"did":{"event":{"labels":[{"key":53,"verdict":"relevant"}]}}}
01a2e75a517f751895de6a0c9d3c32b6	1	{"did":{"event":{"labels":[{"key":32,"verdict":"relevant"}]}}}
01a2e75a517f751895de6a0c9d3c32b6	2	{"did":{"event":{"labels":[{"key":69,"verdict":"irrelevant","failed_groups":2}]}}}
01a2e75a517f751895de6a0c9d3c32b6	3	{"did":{"event":{"labels":[{"key":21,"verdict":"irrelevant","failed_groups":1}]}}}
01a2e75a517f751895de6a0c9d3c32b6	4	{"did":{"event":{"labels":[{"key":7,"verdict":"irrelevant","failed_groups":1}]}}}
01a2e75a4fa275b39d23e258b9b110e9	6	{"did":{"event":{"labels":[{"key":91,"verdict":"relevant"}]}}}
01a2e75a50f271c7a1087667fbd77f5e	0	{"did":{"event":{"labels":[{"key":8,"verdict":"relevant"}]}}}
01a2e75a50f271c7a1087667fbd77f5e	1	{"did":{"event":{"labels":[{"key":9,"verdict":"irrelevant"}]}}}
01a2e75a50f271c7a1087667fbd77f5e	2	{"did":{"event":{"labels":[{"key":3,"verdict":"irrelevant"}]}}}
01a2e75a50f271c7a1087667fbd77f5e	3	{"did":{"event":{"labels":[{"key":5,"verdict":"relevant"}]}}}
01a2e75a50f271c7a1087667fbd77f5e	4	{"did":{"event":{"labels":[{"key":10,"verdict":"irrelevant"}]}}}
\.


--
-- Data for Name: failures; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.failures (job, "position", failure) FROM stdin;
01a2e75a4807739fb695390acf9eba93	0	{"item_id":"blank","reason":"line 92: the text is empty"}
\.


--
-- Data for Name: items; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.items (corpus, key, id, place, hash, text, metadata) FROM stdin;
87152145825703	0	T001	0	-2457030561746937868	The search box freezes after two letters.	{"channel":"chat"}
87152145825703	1	T002	1	-3208642171865093829	The delivery date keeps moving further back.	{"channel":"email"}
87152145825703	2	T003	2	7915789537947394217	I need copies of all of last year's invoices for my tax return.	{"channel":"email"}
87152145825703	3	T004	3	-5034633771218372283	Five stars, I will certainly order again.	{"channel":"chat"}
87152145825703	4	T005	4	1032633453422663803	Do I have to pay the postage for a return?	{"channel":"chat"}
87152145825703	5	T006	5	7023273976534544828	Are my card details stored on your servers?	{"channel":"phone"}
87152145825703	6	T007	6	197469481972718236	The fridge has a big dent in its door.	{"channel":"email"}
87152145825703	7	T008	7	5922837894874366837	Since the update I only get a white screen.	{"channel":"chat"}
87152145825703	8	T009	8	-1832806468781927571	I have recommended you to all my friends.	{"channel":"phone"}
87152145825703	9	T010	9	6701829314020355656	I cannot remember which username I picked.	{"channel":"chat"}
87152145825703	10	T011	10	3187417801524731225	That was the easiest purchase that I have ever made.	{"channel":"email"}
87152145825703	11	T012	11	7725119554628282830	My neighbour ordered after me and already has hers.	{"channel":"email"}
87152145825703	12	T013	12	7338143163646122127	Can I exchange this shirt for a larger size?	{"channel":"phone"}
87152145825703	13	T014	13	-3964695443826212958	I never agreed to receive marketing emails.	{"channel":"email"}
87152145825703	14	T015	14	-8494335145023650921	Do I keep access until the end of the period if I quit today?	{"channel":"phone"}
87152145825703	15	T016	15	1818562447784114526	The barcode scanner no longer opens the camera.	{"channel":"email"}
87152145825703	16	T017	16	1346568250482084682	Does it come with a European plug?	{"channel":"phone"}
87152145825703	17	T018	17	6327818068035542512	The vase arrived in pieces.	{"channel":"chat"}
87152145825703	18	T019	18	-4732655798340885361	My child made an account. Please delete their information.	{"channel":"email"}
87152145825703	19	T020	19	4101759516768231282	The headphones from your marketplace are clearly fake.	{"channel":"phone"}
87152145825703	20	T021	20	-3421935639875897797	There are orders on my account that I never placed.	{"channel":"phone"}
87152145825703	21	T022	21	7329413473536709258	Is the shampoo vegan?	{"channel":"phone"}
87152145825703	22	T023	22	8130771888967283937	You promised it before the weekend. It is not here.	{"channel":"email"}
87152145825703	23	T024	23	1089088023269014925	The battery has swollen and pushed the case open.	{"channel":"chat"}
87152145825703	24	T025	24	-888664104022264050	Who is your data protection officer?	{"channel":"email"}
87152145825703	25	T026	25	-3114801077417119356	Please send me all the personal data that you hold on me.	{"channel":"chat"}
87152145825703	26	T027	26	6419238286760553844	The helmet's strap unclips by itself while riding.	{"channel":"email"}
87152145825703	27	T028	27	-4138431068155718719	The scooter's brakes failed on a hill.	{"channel":"email"}
87152145825703	28	T029	28	-2200487261345310749	I threw the original box away. Can I still send it back?	{"channel":"phone"}
87152145825703	29	T030	29	6203710560969084598	Has my package been lost?	{"channel":"phone"}
87152145825703	30	T031	30	2149053533953520597	I can smell gas whenever the camping stove is connected.	{"channel":"chat"}
87152145825703	31	T032	31	-1644386332600084220	I hardly use it, so I would like to unsubscribe.	{"channel":"phone"}
87152145825703	32	T033	32	-7743500823705115528	I sent back two items but was refunded for one.	{"channel":"email"}
87152145825703	33	T034	33	1043867938137585033	This is my third request to terminate my membership.	{"channel":"chat"}
87152145825703	34	T035	34	-8243639164448530012	Do you accept bank transfers?	{"channel":"email"}
87152145825703	35	T036	35	8745622459240577494	How much does the suitcase weigh when empty?	{"channel":"phone"}
87152145825703	36	T037	36	-1426830137970877044	The status has been "preparing" for eleven days.	{"channel":"chat"}
87152145825703	37	T038	37	-4117645606295114134	When will the blue one be back in stock?	{"channel":"chat"}
87152145825703	38	T039	38	-9106657227538201503	Sparks came out of the plug when I switched it on.	{"channel":"phone"}
87152145825703	39	T040	39	-5454892515479868256	The total at checkout was different from the amount debited.	{"channel":"chat"}
87152145825703	40	T041	40	4716606183745616661	Can the desk's height be adjusted?	{"channel":"email"}
87152145825703	41	T042	41	-5367021822945168169	Tracking has said "in transit" for two weeks.	{"channel":"chat"}
87152145825703	42	T043	42	4466940887821093752	I think that my account has been hacked.	{"channel":"phone"}
87152145825703	43	T044	43	-753633417386564029	Can we split the cost over three instalments?	{"channel":"chat"}
87152145825703	44	T045	44	-6499772020413200611	I just wanted to say that I love the new design.	{"channel":"chat"}
87152145825703	45	T046	45	6920320415368377368	I changed my mind and would like my money back.	{"channel":"email"}
87152145825703	46	T047	46	1955809781910098169	The instructions were clear and it took ten minutes to build.	{"channel":"email"}
87152145825703	47	T048	47	-2576754172686013067	Can I log in with my work account instead?	{"channel":"email"}
87152145825703	48	T049	48	2122863372585945666	My parcel was due on Monday and it still has not come.	{"channel":"chat"}
87152145825703	49	T050	49	-4790245869712698696	I have a new phone and cannot get past two-step login.	{"channel":"phone"}
87152145825703	50	T051	50	-7376127771256337472	My toddler pulled a small part off the toy and nearly swallowed it.	{"channel":"email"}
87152145825703	51	T052	51	-3335833607892681623	A sharp edge on the handle cut my finger badly.	{"channel":"chat"}
87152145825703	52	T053	52	-4579760618447457804	Which batteries does the torch take?	{"channel":"chat"}
87152145825703	53	T054	53	1690876976350869059	Can I pause my plan instead of ending it?	{"channel":"email"}
87152145825703	54	T055	54	3973912353661347033	My payment has been pending for six days.	{"channel":"chat"}
87152145825703	55	T056	55	4864481421170106420	The cream gave me a painful rash within an hour.	{"channel":"phone"}
87152145825703	56	T057	56	1989327913881608792	Is there a penalty for leaving before the year is up?	{"channel":"email"}
87152145825703	57	T058	57	-7423117791242479590	It looks as if the box went to the wrong town.	{"channel":"chat"}
87152145825703	58	T059	58	5715461989771077741	Is the board game suitable for a six-year-old?	{"channel":"phone"}
87152145825703	59	T060	59	-7670164906460580007	I forgot my password and the reset email never comes.	{"channel":"chat"}
87152145825703	60	T061	60	2184715987317622823	I returned the coat three weeks ago and have had no refund.	{"channel":"phone"}
87152145825703	61	T062	61	926651450462397427	The cot's side rail gave way during the night.	{"channel":"phone"}
87152145825703	62	T063	62	5845200539112738719	Why was sales tax added to my order?	{"channel":"chat"}
87152145825703	63	T064	63	7699936828506804735	What notice period do I have to give?	{"channel":"phone"}
87152145825703	64	T065	64	-8714026762916173595	I cannot upload a picture with my review.	{"channel":"email"}
87152145825703	65	T066	65	-4885935677777184950	An old card of mine is still being charged.	{"channel":"email"}
87152145825703	66	T067	66	-1107822428965554263	I got an email asking for my PIN. Was that really you?	{"channel":"phone"}
87152145825703	67	T068	67	8901015471764427164	Is there a reason why shipping is taking this long?	{"channel":"email"}
87152145825703	68	T069	68	-6453945271510022989	The post office has no record of my shipment.	{"channel":"email"}
87152145825703	69	T070	69	-2558892655737006878	Why is my invoice higher than the price on your website?	{"channel":"email"}
87152145825703	70	T071	70	-6589543596825884565	The paint on the bicycle is scraped down to the metal.	{"channel":"email"}
87152145825703	71	T072	71	2075090966506939703	I get spam at an address that I only ever gave to you.	{"channel":"email"}
87152145825703	72	T073	72	-1154054278981265738	Could the invoices go straight to our accounts department?	{"channel":"phone"}
87152145825703	73	T074	73	8150212713365675213	The discount code was accepted but I still paid full price.	{"channel":"email"}
87152145825703	74	T075	74	6437145778314325954	My card was declined although there is money in the account.	{"channel":"chat"}
87152145825703	75	T076	75	-8182868445693644784	The tracking number you sent does not exist.	{"channel":"chat"}
87152145825703	76	T077	76	4235501705295861709	The charger got so hot that it melted the socket.	{"channel":"phone"}
87152145825703	77	T078	77	-5901266235264267815	The loading spinner never stops on the orders page.	{"channel":"phone"}
87152145825703	78	T079	78	4678815839799560357	I paid for next-day delivery and it is now day five.	{"channel":"chat"}
87152145825703	79	T080	79	1410194891890989646	I want my details erased from your systems.	{"channel":"chat"}
87152145825703	80	T081	80	6923338951422487463	Who do you share my address with?	{"channel":"chat"}
87152145825703	81	T082	81	-6486889237889005476	Thank you, the order came a day early and is perfect.	{"channel":"chat"}
87152145825703	82	T083	82	1092863271247806246	Does the printer work with a Mac?	{"channel":"email"}
87152145825703	83	T084	83	-2344983046690892683	Half of the order came, and there is no sign of the rest.	{"channel":"chat"}
87152145825703	84	T085	84	-996121751240806739	Dark mode makes the text invisible.	{"channel":"email"}
87152145825703	85	T086	85	-4115048690048155980	I can log in on my laptop but not on my tablet.	{"channel":"phone"}
87152145825703	86	T087	86	639213765034455146	How can I turn off tracking cookies?	{"channel":"phone"}
87152145825703	87	T088	87	4782562512980115920	The box was soaked and the books inside are ruined.	{"channel":"chat"}
87152145825703	88	T089	88	5079257305130523609	Does the tent fit three adults?	{"channel":"email"}
87152145825703	89	T090	89	6424179227668426235	After changing my email I cannot sign in with either address.	{"channel":"phone"}
87152145825703	90	007	90	5707686965306582481	Où est mon colis ? 東京	{"channel":"chat"}
90309452867630	0	0.png	0	-9194726305487942764		{}
90309452867630	1	1.png	1	-2904167696721701559		{}
90309452867630	2	10.png	2	-255939131485496113		{}
90309452867630	3	11.png	3	6246035475334680281		{}
90309452867630	4	2.png	4	1035388364719550461		{}
90309452867630	5	3.png	5	-5917149310567841510		{}
90309452867630	6	4.png	6	5448057704387928889		{}
90309452867630	7	5.png	7	-4981107242650055132		{}
90309452867630	8	6.png	8	-8940151362782627795		{}
90309452867630	9	7.png	9	336221591932571419		{}
90309452867630	10	8.png	10	-6589226975323382526		{}
90309452867630	11	9.png	11	-6146700250216202270		{}
124523383424540	0	0	0	-5033304134477944557		{}
124523383424540	1	1	1	-7768899494621254644		{}
124523383424540	2	2	2	-566877149381928072		{}
124523383424540	3	3	3	-738421026391623908		{}
124523383424540	4	4	4	5919824410030558751		{}
124523383424540	5	5	5	3503810240984086034		{}
124523383424540	6	6	6	-2074224272166577828		{}
124523383424540	7	7	7	2644009015436352478		{}
124523383424540	8	8	8	236834484699952975		{}
124523383424540	9	9	9	7390764596239431463		{}
124523383424540	10	10	10	8192850702504769194		{}
124523383424540	11	11	11	-2731962777660456698		{}
124523383424540	12	12	12	4222278826363802814		{}
124523383424540	13	13	13	3151963420042273777		{}
124523383424540	14	14	14	1715652883851987239		{}
124523383424540	15	15	15	4939651749194965808		{}
124523383424540	16	16	16	-3398115872965160272		{}
124523383424540	17	17	17	-2140477387077995059		{}
124523383424540	18	18	18	-6094402840728519836		{}
124523383424540	19	19	19	4072478321451425922		{}
124523383424540	20	20	20	-190346564731486433		{}
124523383424540	21	21	21	-5825675489677057886		{}
124523383424540	22	22	22	6044203268157253707		{}
124523383424540	23	23	23	1328037989193507629		{}
124523383424540	24	24	24	233750094102334312		{}
124523383424540	25	25	25	-257678704666261791		{}
124523383424540	26	26	26	8687976702509763995		{}
124523383424540	27	27	27	489746382677221707		{}
124523383424540	28	28	28	-6989166993148146947		{}
124523383424540	29	29	29	-8389219103658048878		{}
124523383424540	30	30	30	-1374953597926051707		{}
124523383424540	31	31	31	5786467377190871809		{}
124523383424540	32	32	32	-514123648455534128		{}
124523383424540	33	33	33	383729552664890127		{}
124523383424540	34	34	34	541026250892339059		{}
124523383424540	35	35	35	-2414122044973328087		{}
124523383424540	36	36	36	-4265569421894310869		{}
124523383424540	37	37	37	-4422898804858042316		{}
124523383424540	38	38	38	-6164044151036591181		{}
124523383424540	39	39	39	4209976142101409720		{}
124523383424540	40	40	40	7478715448583925061		{}
124523383424540	41	41	41	2394422404976705350		{}
124523383424540	42	42	42	-1505366582217348930		{}
124523383424540	43	43	43	7302485353641159127		{}
124523383424540	44	44	44	4527350496254298651		{}
124523383424540	45	45	45	-925002813803400202		{}
124523383424540	46	46	46	-1596492811558352710		{}
124523383424540	47	47	47	-9090197997829670814		{}
124523383424540	48	48	48	4188212900540711857		{}
124523383424540	49	49	49	7716852661693315580		{}
124523383424540	50	50	50	-9007567689048951430		{}
124523383424540	51	51	51	-2111424397912112354		{}
124523383424540	52	52	52	-4825461168964158457		{}
124523383424540	53	53	53	275339187394209256		{}
124523383424540	54	54	54	1912761162284759026		{}
124523383424540	55	55	55	-3231985576082584704		{}
124523383424540	56	56	56	-2935283435051352938		{}
124523383424540	57	57	57	917499779585455191		{}
124523383424540	58	58	58	-9146437006813771394		{}
124523383424540	59	59	59	5056672016744139802		{}
41993922367545	0	n0	0	-3518405035798139575		{"degree":"6","neighbours":"n8, n2, n4, n7, n6, n10"}
41993922367545	1	n8	1	4237842477550891533		{"degree":"7","neighbours":"n0, n5, n7, n1, n9, n3, n6"}
41993922367545	2	n2	2	-2866370649326550374		{"degree":"4","neighbours":"n0, n4, n1, n9"}
41993922367545	3	n4	3	3455304146364698325		{"degree":"5","neighbours":"n1, n5, n6, n0, n2"}
41993922367545	4	n1	4	-742647138339609365		{"degree":"6","neighbours":"n4, n9, n8, n2, n3, n7"}
41993922367545	5	n9	5	7742011916579183448		{"degree":"5","neighbours":"n1, n3, n5, n8, n2"}
41993922367545	6	n3	6	4255024857245863383		{"degree":"5","neighbours":"n9, n5, n8, n1, n7"}
41993922367545	7	n5	7	-5963471212314680366		{"degree":"5","neighbours":"n8, n4, n9, n3, n7"}
41993922367545	8	n7	8	5169959719606674287		{"degree":"6","neighbours":"n8, n6, n0, n1, n3, n5"}
41993922367545	9	n6	9	5327475586330805477		{"degree":"4","neighbours":"n4, n7, n0, n8"}
41993922367545	10	n10	10	6419374895603507511		{"degree":"6","neighbours":"n13, n0, n19, n12, n18, n20"}
41993922367545	11	n19	11	6059357056561243072		{"degree":"6","neighbours":"n17, n15, n10, n11, n14, n16"}
41993922367545	12	n13	12	-5274347088724749992		{"degree":"5","neighbours":"n14, n10, n18, n11, n17"}
41993922367545	13	n12	13	-952445639047307546		{"degree":"5","neighbours":"n18, n10, n11, n17, n15"}
41993922367545	14	n11	14	7154175406732925243		{"degree":"6","neighbours":"n19, n13, n12, n18, n17, n16"}
41993922367545	15	n18	15	2617953662923062909		{"degree":"6","neighbours":"n12, n13, n14, n10, n11, n15"}
41993922367545	16	n17	16	-6863638563416291565		{"degree":"7","neighbours":"n19, n13, n12, n11, n15, n14, n16"}
41993922367545	17	n15	17	8478243361368928797		{"degree":"5","neighbours":"n19, n14, n12, n18, n17"}
41993922367545	18	n14	18	758330133464779510		{"degree":"5","neighbours":"n13, n18, n15, n19, n17"}
41993922367545	19	n16	19	-3070567239117437785		{"degree":"3","neighbours":"n19, n11, n17"}
41993922367545	20	n20	20	4140065865568377095		{"degree":"6","neighbours":"n22, n10, n21, n29, n27, n30"}
41993922367545	21	n21	21	-6039390940260453712		{"degree":"7","neighbours":"n28, n20, n26, n24, n29, n27, n25"}
41993922367545	22	n22	22	-2984452534096736380		{"degree":"5","neighbours":"n20, n28, n23, n24, n29"}
41993922367545	23	n28	23	-2429885925314226114		{"degree":"4","neighbours":"n21, n22, n25, n26"}
41993922367545	24	n26	24	3256477752678924140		{"degree":"5","neighbours":"n23, n21, n28, n29, n25"}
41993922367545	25	n24	25	-3363051238456636128		{"degree":"5","neighbours":"n27, n21, n22, n23, n25"}
41993922367545	26	n23	26	-3104057339763789804		{"degree":"5","neighbours":"n26, n29, n22, n24, n27"}
41993922367545	27	n29	27	-659697718941309286		{"degree":"6","neighbours":"n23, n20, n21, n22, n26, n25"}
41993922367545	28	n27	28	8207641318379576445		{"degree":"5","neighbours":"n24, n20, n21, n23, n25"}
41993922367545	29	n25	29	4507102319319781625		{"degree":"6","neighbours":"n28, n21, n26, n24, n29, n27"}
41993922367545	30	n30	30	-4942140148140392598		{"degree":"8","neighbours":"n39, n20, n38, n31, n33, n36, n35, n34"}
41993922367545	31	n39	31	-5370042094867879206		{"degree":"6","neighbours":"n30, n32, n38, n36, n34, n37"}
41993922367545	32	n38	32	7644140961345601017		{"degree":"6","neighbours":"n36, n30, n39, n31, n35, n34"}
41993922367545	33	n31	33	1628154943939723539		{"degree":"6","neighbours":"n33, n37, n30, n38, n32, n35"}
41993922367545	34	n33	34	-8706572029412840239		{"degree":"5","neighbours":"n31, n35, n30, n34, n37"}
41993922367545	35	n32	35	-891963103989087407		{"degree":"4","neighbours":"n39, n31, n36, n34"}
41993922367545	36	n36	36	-1860192836241575731		{"degree":"4","neighbours":"n38, n30, n39, n32"}
41993922367545	37	n35	37	-5802773310979375038		{"degree":"5","neighbours":"n33, n30, n38, n31, n37"}
41993922367545	38	n34	38	-3380579393217446107		{"degree":"6","neighbours":"n30, n39, n38, n33, n32, n37"}
41993922367545	39	n37	39	7967009033135708530		{"degree":"5","neighbours":"n31, n39, n33, n35, n34"}
48530497358707	0	0	0	-5609668160797870417		{"colour":"blue","listed":"2024-02-15","price":"41"}
48530497358707	1	1	1	-8163466361690399640		{"colour":"green","listed":"2024-04-15","price":"717"}
48530497358707	2	2	2	786382664460952502		{"colour":"green","listed":"2024-12-15","price":"267"}
48530497358707	3	3	3	7441298836796929886		{"colour":"blue","listed":"2024-03-15","price":"482"}
48530497358707	4	4	4	2897464506403298263		{"colour":"blue","listed":"2024-04-15","price":"715"}
48530497358707	5	5	5	9061126121745950149		{"colour":"red","listed":"2024-11-15","price":"990"}
48530497358707	6	6	6	4155750675203682003		{"colour":"red","listed":"2024-06-15","price":"163"}
48530497358707	7	7	7	-1029402426596527644		{"colour":"green","listed":"2024-02-15","price":"543"}
48530497358707	8	8	8	4090624285902323027		{"colour":"green","listed":"2024-11-15","price":"612"}
48530497358707	9	9	9	-5590186764209649228		{"colour":"red","listed":"2024-08-15","price":"180"}
48530497358707	10	10	10	6878415475662479099		{"colour":"green","listed":"2024-10-15","price":"698"}
48530497358707	11	11	11	7615990352328178649		{"colour":"blue","listed":"2024-05-15","price":"896"}
48530497358707	12	12	12	-7429810803911814183		{"colour":"green","listed":"2024-07-15","price":"665"}
48530497358707	13	13	13	-5932696236092025775		{"colour":"blue","listed":"2024-05-15","price":"858"}
48530497358707	14	14	14	5856667478883484754		{"colour":"blue","listed":"2024-12-15","price":"158"}
48530497358707	15	15	15	-1667119459176704434		{"colour":"green","listed":"2024-12-15","price":"13"}
48530497358707	16	16	16	7144565077573901480		{"colour":"green","listed":"2024-12-15","price":"81"}
48530497358707	17	17	17	8259474983556297529		{"colour":"blue","listed":"2024-05-15","price":"47"}
48530497358707	18	18	18	-537751491790646922		{"colour":"red","listed":"2024-08-15","price":"139"}
48530497358707	19	19	19	495608961244447752		{"colour":"blue","listed":"2024-05-15","price":"361"}
48530497358707	20	20	20	6432391816185730790		{"colour":"green","listed":"2024-10-15","price":"690"}
48530497358707	21	21	21	-1410426766042291991		{"colour":"blue","listed":"2024-10-15","price":"970"}
48530497358707	22	22	22	-7379223257617226260		{"colour":"blue","listed":"2024-05-15","price":"136"}
48530497358707	23	23	23	-4732656287565864910		{"colour":"blue","listed":"2024-07-15","price":"398"}
48530497358707	24	24	24	782565667542799575		{"colour":"blue","listed":"2024-02-15","price":"849"}
48530497358707	25	25	25	7419769651529670747		{"colour":"blue","listed":"2024-04-15","price":"2"}
48530497358707	26	26	26	-2677993712877802728		{"colour":"green","listed":"2024-03-15","price":"716"}
48530497358707	27	27	27	784796444382781248		{"colour":"red","listed":"2024-11-15","price":"246"}
48530497358707	28	28	28	-655681774634343299		{"colour":"green","listed":"2024-12-15","price":"459"}
48530497358707	29	29	29	-2643309730949619382		{"colour":"blue","listed":"2024-10-15","price":"897"}
48530497358707	30	30	30	4336719561316417727		{"colour":"green","listed":"2024-01-15","price":"896"}
48530497358707	31	31	31	7489173698584051516		{"colour":"blue","listed":"2024-10-15","price":"412"}
48530497358707	32	32	32	2532716811679922692		{"colour":"blue","listed":"2024-12-15","price":"429"}
48530497358707	33	33	33	2264921383415317675		{"colour":"red","listed":"2024-08-15","price":"48"}
48530497358707	34	34	34	-8620351228192257985		{"colour":"green","listed":"2024-12-15","price":"66"}
48530497358707	35	35	35	8144073801734430911		{"colour":"green","listed":"2024-09-15","price":"162"}
48530497358707	36	36	36	8350177155800563834		{"colour":"green","listed":"2024-09-15","price":"907"}
48530497358707	37	37	37	6243248985016237101		{"colour":"red","listed":"2024-01-15","price":"619"}
48530497358707	38	38	38	5753600010287062547		{"colour":"green","listed":"2024-05-15","price":"507"}
48530497358707	39	39	39	-6020793154627123543		{"colour":"green","listed":"2024-01-15","price":"858"}
48530497358707	40	40	40	5411198847101239381		{"colour":"green","listed":"2024-04-15","price":"829"}
48530497358707	41	41	41	4356826923763367076		{"colour":"blue","listed":"2024-02-15","price":"562"}
48530497358707	42	42	42	-1756489834356444160		{"colour":"blue","listed":"2024-03-15","price":"858"}
48530497358707	43	43	43	-1009395101993418964		{"colour":"green","listed":"2024-11-15","price":"16"}
48530497358707	44	44	44	-4558825630220702493		{"colour":"green","listed":"2024-01-15","price":"428"}
48530497358707	45	45	45	-7713452232162598279		{"colour":"red","listed":"2024-12-15","price":"219"}
48530497358707	46	46	46	-5548046189804645110		{"colour":"red","listed":"2024-11-15","price":"773"}
48530497358707	47	47	47	7261896135664937050		{"colour":"blue","listed":"2024-02-15","price":"542"}
48530497358707	48	48	48	-2954552072318103480		{"colour":"red","listed":"2024-10-15","price":"196"}
48530497358707	49	49	49	1011276056092973627		{"colour":"red","listed":"2024-05-15","price":"665"}
48530497358707	50	50	50	-4142539198055869098		{"colour":"blue","listed":"2024-03-15","price":"287"}
48530497358707	51	51	51	-9019838381345272939		{"colour":"green","listed":"2024-07-15","price":"103"}
48530497358707	52	52	52	-8070918574622807089		{"colour":"red","listed":"2024-01-15","price":"643"}
48530497358707	53	53	53	9054697433022679107		{"colour":"green","listed":"2024-02-15","price":"282"}
48530497358707	54	54	54	-815862952438996082		{"colour":"green","listed":"2024-03-15","price":"883"}
48530497358707	55	55	55	-6785486449802950210		{"colour":"blue","listed":"2024-11-15","price":"670"}
48530497358707	56	56	56	-8884615632472571526		{"colour":"green","listed":"2024-02-15","price":"661"}
48530497358707	57	57	57	-4981921992737428710		{"colour":"red","listed":"2024-05-15","price":"893"}
48530497358707	58	58	58	6498578585992276709		{"colour":"red","listed":"2024-01-15","price":"872"}
48530497358707	59	59	59	-413365188835623259		{"colour":"red","listed":"2024-11-15","price":"42"}
48530497358707	60	60	60	-2642779325128047		{"colour":"blue","listed":"2024-06-15","price":"266"}
48530497358707	61	61	61	-980024099034862182		{"colour":"green","listed":"2024-10-15","price":"970"}
48530497358707	62	62	62	-1225078420662506607		{"colour":"red","listed":"2024-12-15","price":"932"}
48530497358707	63	63	63	-864907683776087936		{"colour":"blue","listed":"2024-10-15","price":"985"}
48530497358707	64	64	64	-1415239817767207197		{"colour":"green","listed":"2024-12-15","price":"672"}
48530497358707	65	65	65	4821766591188514594		{"colour":"green","listed":"2024-11-15","price":"660"}
48530497358707	66	66	66	5404485250484760368		{"colour":"green","listed":"2024-09-15","price":"446"}
48530497358707	67	67	67	5094997293150925651		{"colour":"red","listed":"2024-07-15","price":"183"}
48530497358707	68	68	68	5053317550368058945		{"colour":"green","listed":"2024-01-15","price":"602"}
48530497358707	69	69	69	3197957898791948839		{"colour":"red","listed":"2024-05-15","price":"142"}
48530497358707	70	70	70	7158460412768054117		{"colour":"green","listed":"2024-06-15","price":"342"}
48530497358707	71	71	71	-8365553181328776781		{"colour":"red","listed":"2024-06-15","price":"736"}
48530497358707	72	72	72	8137905929132018583		{"colour":"blue","listed":"2024-01-15","price":"799"}
48530497358707	73	73	73	5234589507549360370		{"colour":"green","listed":"2024-03-15","price":"43"}
48530497358707	74	74	74	560749841968262148		{"colour":"blue","listed":"2024-05-15","price":"154"}
48530497358707	75	75	75	-2110873884943021938		{"colour":"green","listed":"2024-09-15","price":"370"}
48530497358707	76	76	76	4472026911634332960		{"colour":"green","listed":"2024-02-15","price":"133"}
48530497358707	77	77	77	6101251075952620407		{"colour":"blue","listed":"2024-04-15","price":"490"}
48530497358707	78	78	78	8606544074785988915		{"colour":"red","listed":"2024-05-15","price":"957"}
48530497358707	79	79	79	-1418937966836946774		{"colour":"blue","listed":"2024-12-15","price":"184"}
\.


--
-- Data for Name: jobs; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.jobs (id, corpus, source, state, error, created_at, heard_at, wanted_changes, expected, staged, ingested, unchanged, shortened, failed, deleted) FROM stdin;
01a2e75a4807739fb695390acf9eba93	87152145825703	/tmp/exnav-0.1/sources/texts.csv	done		1799177783304	1799177783304	1	0	92	91	0	0	1	0
01a2e75a52607332b13040e9da79c499	87152145825703		done		1799177785952	1799177785952	3	0	0	0	0	0	0	1
01a2e75a4b3576c9bb07693dc0b301dd	90309452867630	/tmp/exnav-0.1/sources/photos	done		1799177784118	1799177784118	1	0	12	12	0	0	0	0
01a2e75a52e573959762c5c80a6794d9	87152145825703		embedding		1799177786087	1799177786087	0	0	1	0	0	0	0	0
01a2e75a4c4b734d9a9a2e1e4790d405	124523383424540	/tmp/exnav-0.1/sources/vectors.npy	done		1799177784396	1799177784396	1	0	60	60	0	0	0	0
01a2e75a4cbd775d8e91ab990db034f8	41993922367545	/tmp/exnav-0.1/sources/graph.edges	done		1799177784511	1799177784511	1	0	40	40	0	0	0	0
01a2e75a4d3f74e99726e53e0e8e9c54	48530497358707	/tmp/exnav-0.1/sources/table.csv	done		1799177784640	1799177784640	1	0	80	80	0	0	0	0
01a2e75a51dd741f95ceee8106d5e1dd	87152145825703		done		1799177785823	1799177785823	2	0	1	1	0	0	0	0
\.


--
-- Data for Name: segments; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.segments (corpus, first_place, records, blob) FROM stdin;
87152145825703	0	91	segment-01a2e75a48e576d6ac3f1758a82a0970-f8be176e5e557190ae5d6f2ef0e39b44
90309452867630	0	12	segment-01a2e75a4bbd72389276b51c43d1b924-80e14ff86be74c58d6b7d938c1512b47
124523383424540	0	60	segment-01a2e75a4c657497a063010be6c71b3b-02233a9ec4079fb3c594e6bbc20410ac
41993922367545	0	40	segment-01a2e75a4ce0703aa52183e7197f9ac4-eebf4772bfc7aae77eb92ac745c91797
48530497358707	0	80	segment-01a2e75a4d5374b5b8957648731c3098-6e50eed5c5806de5069720a37307f5ac
\.


--
-- Data for Name: sessions; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.sessions (id, corpus, name, settings, created_at) FROM stdin;
01a2e75a4e907242b2f1a5725a20d87c	87152145825703	two authors	{"settings":{"strategy":"adaptive","learner":"gaussian_process","seed":1,"hint":{"vector":[0.0015375422,0.00899244,0.035296615,0.006978327,0.042215504,0.0111091975,0.039354995,-0.02284728,0.023563834,0.03534565,0.1014785,0.02714202,-0.05083968,0.0750052,-0.048778914,-0.0283453,0.03318465,-0.009081164,-0.086326435,-0.017785357,-0.042113405,0.14257814,-0.050249763,0.05463204,0.05432629,0.063059196,-0.020577567,-0.035827164,-0.07098913,-0.08001395,-0.0058978675,0.050202567,0.008159468,0.045875147,0.03226287,0.037046827,0.052330825,-0.032193195,0.13266143,-0.0024470524,0.0074786656,-0.040271595,-0.031358372,0.10319572,-0.08211745,-0.026437405,0.055409305,-0.003890518,0.053614654,-0.011716327,0.04003621,-0.00970162,-0.06591102,0.022937166,-0.06261514,0.056243826,0.037833,0.019914335,-0.023215476,0.0095684165,0.0061630593,-0.01494568,-0.0067017428,-0.018280763,0.049802132,-0.02971414,-0.016053997,-0.052421764,-0.07417952,-0.016506748,0.056243706,0.040921304,-0.04654148,0.06857663,0.023023872,-0.05135263,0.05843669,-0.017776806,-0.022248855,-0.026420763,-0.033957224,-0.004090434,-0.051283553,0.05849902,-0.02444088,-0.02967082,-0.0120582,0.08477659,-0.024178162,-0.054627668,0.0058213156,-0.07175549,0.029177662,0.040445738,-0.02337434,-0.078684494,-0.020133348,-0.069423795,0.025755592,0.15129736,0.02861831,0.12640196,-0.004038324,0.04120668,0.04491772,-0.07091654,-0.035240445,-0.014056742,-0.052173868,0.087347865,-0.043744493,-0.020099444,-0.038150992,-0.035463102,-0.060845736,0.048681706,-0.036681857,-0.02701034,-0.012383766,-0.09542274,0.003316648,0.08436814,0.013703181,-0.03138497,-0.059404258,-0.053411074,0.11154308,-5.7240804e-33,-0.06325908,-0.053702526,-0.037220906,0.07687142,0.058908425,-0.034357134,0.017209988,-0.015227734,-0.019035734,-0.021563796,-0.06079443,-0.042164814,-0.016504064,0.0630058,-0.038989317,-0.010691346,-0.009288676,0.035170287,0.047329474,0.042720154,-0.015832778,-0.044582188,0.00086060574,-0.020477999,-0.0031824713,-0.027593106,-0.007718929,0.003313423,0.041084416,0.03130863,0.000949124,0.054128215,0.043527294,0.01465162,-0.009676413,0.059681077,-0.011567513,-0.07432572,0.020290866,-0.037473176,0.016867409,-0.038652673,-0.012031051,0.014294546,-0.046784386,-0.016930204,0.04598084,-0.020227224,0.053611945,0.07134914,0.03477931,0.027834747,0.008394295,-0.06512751,-0.072255835,-0.07727602,0.01787928,-0.016858667,0.016101385,-0.05499555,0.11301599,0.07177495,-0.0672219,0.043220673,-0.01842634,-0.0829959,-0.015735539,-0.04124389,0.066379845,-0.05094073,0.0129372915,0.03134366,0.014250709,0.0049059633,0.014086824,0.026010167,-0.06063502,0.012277534,0.08472133,-0.08402587,-0.020725772,-0.10227635,0.0049263854,0.0032121907,0.021230977,0.07966346,0.055612102,0.021961918,-0.028798059,0.029790826,-0.10354887,-0.032897227,0.0022100615,0.022937844,0.105970144,3.6101485e-33,0.02242734,0.038151454,-0.074141294,0.11358278,0.041713793,-0.023914704,-0.004698321,0.02960675,-0.048283383,0.060212933,-0.091918126,-0.03634648,0.051724125,-0.0018601384,0.053930912,0.08861182,0.075344846,-0.05578848,0.010683142,0.054798733,0.008397316,-0.07013427,0.0022767668,-0.012865258,-0.07759072,0.05212337,0.047501113,-0.030057276,-0.14798647,-0.065569654,0.003602116,-0.055592533,0.041268967,0.035803165,-0.014089239,0.054752517,-0.014456088,0.014568882,0.05074226,-0.060342975,0.020917825,0.049448926,0.07662345,0.07087608,-0.055838563,0.015736189,-0.026262624,0.029322442,0.087617494,0.07866745,-0.056346353,0.07285294,0.019875072,-0.028677508,-0.001432802,0.122787215,-0.07647298,-0.03958805,0.03468891,-0.015795387,-0.037000895,0.026094705,0.063514695,-0.05995424,0.05608061,-0.02857927,-0.008515186,-0.0750463,-0.015898218,0.087635584,0.06270696,0.042172443,-0.06364516,-0.07998776,0.07955054,-0.04128465,0.0079674795,0.08239013,-0.020872353,0.006937124,-0.002066832,-0.012402081,-0.011203234,0.053900976,0.01742756,-0.07940406,0.03389043,-0.03423506,0.043114845,0.0064283316,-0.028841544,0.060516354,-0.023382487,-0.002783981,-0.047749978,-1.2847896e-8,0.037340898,-0.0089178365,-0.0898739,-0.036809854,0.052633885,-0.065579906,0.056897864,0.052012183,0.011468843,-0.019290192,0.042118832,-0.020468678,-0.093523525,0.023752062,0.021237345,-0.09554173,-0.015988203,-0.08595205,-0.07126176,-0.08569136,0.010767507,0.025805151,0.08044987,-0.0021702074,-0.010802511,0.05984157,-0.020392213,0.04312259,0.04264132,0.019135378,0.033931326,0.11929176,-0.032069493,-0.037822973,-0.06424396,-0.011870582,0.06502869,0.017455468,-0.021576937,0.024714187,0.018652417,-0.102627896,-0.074968554,-0.013427496,0.062045187,-0.019356633,-0.13236842,-0.027254812,-0.05703993,-0.040508986,-0.005377256,-0.04286011,0.026790297,0.121843435,0.046228133,-0.05179659,-0.03606904,-0.06129293,0.029911,0.020963538,-0.058117624,0.0011058344,-0.033194352,0.028798765],"terms":[{"number":809746,"weight":2.0986123},{"number":946224,"weight":2.0986123},{"number":1461791,"weight":2.0986123},{"number":2034897,"weight":2.0986123},{"number":2771915,"weight":2.0986123}]},"examples":[],"factorization":{"columns":[],"groups":[],"ways":[]}},"filter":{"metadata":{},"keys":null},"query_text":"a late parcel","group_names":[]}	1799177784976
01a2e75a4f2073ada936e2f30ced995b	87152145825703	a fork	{"settings":{"strategy":"adaptive","learner":"gaussian_process","seed":1,"hint":{"vector":[0.0015375422,0.00899244,0.035296615,0.006978327,0.042215504,0.0111091975,0.039354995,-0.02284728,0.023563834,0.03534565,0.1014785,0.02714202,-0.05083968,0.0750052,-0.048778914,-0.0283453,0.03318465,-0.009081164,-0.086326435,-0.017785357,-0.042113405,0.14257814,-0.050249763,0.05463204,0.05432629,0.063059196,-0.020577567,-0.035827164,-0.07098913,-0.08001395,-0.0058978675,0.050202567,0.008159468,0.045875147,0.03226287,0.037046827,0.052330825,-0.032193195,0.13266143,-0.0024470524,0.0074786656,-0.040271595,-0.031358372,0.10319572,-0.08211745,-0.026437405,0.055409305,-0.003890518,0.053614654,-0.011716327,0.04003621,-0.00970162,-0.06591102,0.022937166,-0.06261514,0.056243826,0.037833,0.019914335,-0.023215476,0.0095684165,0.0061630593,-0.01494568,-0.0067017428,-0.018280763,0.049802132,-0.02971414,-0.016053997,-0.052421764,-0.07417952,-0.016506748,0.056243706,0.040921304,-0.04654148,0.06857663,0.023023872,-0.05135263,0.05843669,-0.017776806,-0.022248855,-0.026420763,-0.033957224,-0.004090434,-0.051283553,0.05849902,-0.02444088,-0.02967082,-0.0120582,0.08477659,-0.024178162,-0.054627668,0.0058213156,-0.07175549,0.029177662,0.040445738,-0.02337434,-0.078684494,-0.020133348,-0.069423795,0.025755592,0.15129736,0.02861831,0.12640196,-0.004038324,0.04120668,0.04491772,-0.07091654,-0.035240445,-0.014056742,-0.052173868,0.087347865,-0.043744493,-0.020099444,-0.038150992,-0.035463102,-0.060845736,0.048681706,-0.036681857,-0.02701034,-0.012383766,-0.09542274,0.003316648,0.08436814,0.013703181,-0.03138497,-0.059404258,-0.053411074,0.11154308,-5.7240804e-33,-0.06325908,-0.053702526,-0.037220906,0.07687142,0.058908425,-0.034357134,0.017209988,-0.015227734,-0.019035734,-0.021563796,-0.06079443,-0.042164814,-0.016504064,0.0630058,-0.038989317,-0.010691346,-0.009288676,0.035170287,0.047329474,0.042720154,-0.015832778,-0.044582188,0.00086060574,-0.020477999,-0.0031824713,-0.027593106,-0.007718929,0.003313423,0.041084416,0.03130863,0.000949124,0.054128215,0.043527294,0.01465162,-0.009676413,0.059681077,-0.011567513,-0.07432572,0.020290866,-0.037473176,0.016867409,-0.038652673,-0.012031051,0.014294546,-0.046784386,-0.016930204,0.04598084,-0.020227224,0.053611945,0.07134914,0.03477931,0.027834747,0.008394295,-0.06512751,-0.072255835,-0.07727602,0.01787928,-0.016858667,0.016101385,-0.05499555,0.11301599,0.07177495,-0.0672219,0.043220673,-0.01842634,-0.0829959,-0.015735539,-0.04124389,0.066379845,-0.05094073,0.0129372915,0.03134366,0.014250709,0.0049059633,0.014086824,0.026010167,-0.06063502,0.012277534,0.08472133,-0.08402587,-0.020725772,-0.10227635,0.0049263854,0.0032121907,0.021230977,0.07966346,0.055612102,0.021961918,-0.028798059,0.029790826,-0.10354887,-0.032897227,0.0022100615,0.022937844,0.105970144,3.6101485e-33,0.02242734,0.038151454,-0.074141294,0.11358278,0.041713793,-0.023914704,-0.004698321,0.02960675,-0.048283383,0.060212933,-0.091918126,-0.03634648,0.051724125,-0.0018601384,0.053930912,0.08861182,0.075344846,-0.05578848,0.010683142,0.054798733,0.008397316,-0.07013427,0.0022767668,-0.012865258,-0.07759072,0.05212337,0.047501113,-0.030057276,-0.14798647,-0.065569654,0.003602116,-0.055592533,0.041268967,0.035803165,-0.014089239,0.054752517,-0.014456088,0.014568882,0.05074226,-0.060342975,0.020917825,0.049448926,0.07662345,0.07087608,-0.055838563,0.015736189,-0.026262624,0.029322442,0.087617494,0.07866745,-0.056346353,0.07285294,0.019875072,-0.028677508,-0.001432802,0.122787215,-0.07647298,-0.03958805,0.03468891,-0.015795387,-0.037000895,0.026094705,0.063514695,-0.05995424,0.05608061,-0.02857927,-0.008515186,-0.0750463,-0.015898218,0.087635584,0.06270696,0.042172443,-0.06364516,-0.07998776,0.07955054,-0.04128465,0.0079674795,0.08239013,-0.020872353,0.006937124,-0.002066832,-0.012402081,-0.011203234,0.053900976,0.01742756,-0.07940406,0.03389043,-0.03423506,0.043114845,0.0064283316,-0.028841544,0.060516354,-0.023382487,-0.002783981,-0.047749978,-1.2847896e-8,0.037340898,-0.0089178365,-0.0898739,-0.036809854,0.052633885,-0.065579906,0.056897864,0.052012183,0.011468843,-0.019290192,0.042118832,-0.020468678,-0.093523525,0.023752062,0.021237345,-0.09554173,-0.015988203,-0.08595205,-0.07126176,-0.08569136,0.010767507,0.025805151,0.08044987,-0.0021702074,-0.010802511,0.05984157,-0.020392213,0.04312259,0.04264132,0.019135378,0.033931326,0.11929176,-0.032069493,-0.037822973,-0.06424396,-0.011870582,0.06502869,0.017455468,-0.021576937,0.024714187,0.018652417,-0.102627896,-0.074968554,-0.013427496,0.062045187,-0.019356633,-0.13236842,-0.027254812,-0.05703993,-0.040508986,-0.005377256,-0.04286011,0.026790297,0.121843435,0.046228133,-0.05179659,-0.03606904,-0.06129293,0.029911,0.020963538,-0.058117624,0.0011058344,-0.033194352,0.028798765],"terms":[{"number":809746,"weight":2.0986123},{"number":946224,"weight":2.0986123},{"number":1461791,"weight":2.0986123},{"number":2034897,"weight":2.0986123},{"number":2771915,"weight":2.0986123}]},"examples":[],"factorization":{"columns":[],"groups":[],"ways":[]}},"filter":{"metadata":{},"keys":null},"query_text":"a late parcel","group_names":[]}	1799177785120
01a2e75a4f29700db93e1abcdbae80e7	87152145825703	audited	{"settings":{"strategy":"adaptive","learner":"gaussian_process","seed":2,"hint":{"vector":[-0.07552559,0.12539297,-0.017986642,-0.021204282,0.021928793,0.025251312,0.121552,-0.012005799,0.012123679,-0.013566182,0.005172202,-0.03851797,0.038039632,0.023556467,-0.06629262,0.015801115,0.048660967,-0.013853844,-0.0001622761,-0.07723494,-0.035948616,0.08073021,-0.03239205,0.044184126,0.0014207091,0.043708943,-0.024436627,0.04659703,0.04369501,-0.081518345,-0.008816727,-0.039466582,0.07934634,-0.025105538,-0.06017977,0.08644798,0.019718032,0.0029616014,-0.030090626,-0.02013005,0.029648239,-0.0739972,-0.009321326,-0.02350082,-0.0053937915,-0.057319246,-0.02898365,0.0458772,0.041371096,0.010993329,-0.045961723,-0.07080591,-0.009850599,-0.06443458,-0.02444358,0.00865187,0.07252998,-0.026291754,0.028023051,-0.06892279,-0.0048030172,0.03524744,-0.04280564,-0.0011226746,0.064451076,-0.041327063,-0.03526267,0.053721502,-0.1141746,0.014910607,0.065564245,0.044354476,0.08367041,-0.0077659017,0.0034594908,-0.008316425,-0.03818619,-0.10018855,-0.008077834,-0.060967073,-0.032162376,0.025311926,0.004498455,0.0025360049,-0.034628022,-0.011604866,0.05609931,-0.016498404,0.016824882,0.03247051,0.0074039767,-0.035195094,-0.05279943,0.025640275,-0.028318431,-0.0017550734,-0.07768303,-0.16911653,-0.07383631,0.3132452,-0.009383237,0.07041116,-0.026376722,-0.029259067,0.01579628,-0.029840475,-0.07691678,0.061060756,0.014854795,0.00830092,-0.018303016,0.011949239,0.0015688472,-0.016778642,0.016323771,0.032719035,0.0089399675,-0.012205023,-0.027797444,0.02107333,0.098138034,-0.011678235,0.055095594,0.005143787,-0.0071176975,-0.042114094,-0.003196421,-6.343802e-33,0.06871812,0.04615635,0.083488725,0.063307084,0.01389383,0.022680134,-0.023786651,0.009558529,-0.09921682,-0.12352365,-0.030433629,0.08371039,0.0363052,-0.016601913,0.019408157,-0.08393983,0.053746562,0.06862866,-0.0047035096,0.039078,0.00066142395,-0.03991696,-0.019752074,0.0027128018,0.0347751,-0.083834276,0.007327726,0.01241409,-0.052713666,0.030677097,0.0014861543,-0.016991049,0.041911498,0.019314012,-0.041169927,-0.031591233,-0.042458415,-0.063122734,0.0829184,-0.036911413,0.031175261,-0.029893842,-0.027638422,-0.0010903418,-0.028512692,0.05106755,0.018410679,0.00078104186,-0.06301632,0.00041616563,0.038287066,0.016345873,-0.012348677,0.0074103135,-0.0071813813,0.04239597,-0.033501342,0.029524958,0.050243992,-0.095293164,0.06439118,0.053979274,-0.026404267,-0.05110199,-0.08296115,0.01425293,0.006475026,0.0042539528,-0.0051023513,0.051890742,-0.07429921,-0.015711851,-0.0033145284,-0.006838837,-0.012629502,-0.038864728,-0.0013627626,-0.041049175,0.09810678,-0.0061260243,-0.022088075,0.00418951,-0.019821135,-0.035819363,0.0705538,0.00231449,-0.0540319,-0.041604325,-0.028913775,0.018396784,-0.039742064,0.0923197,0.05373668,-0.071051404,-0.11680219,4.925276e-33,0.053867277,0.036127742,0.028355949,0.103144296,-0.029161682,-0.017363116,-0.05452371,0.036556903,-0.08768631,0.046125356,0.054242343,0.012485525,-0.055791147,0.031632755,-0.05820177,0.008436789,0.030575512,0.051275138,-0.042869505,-0.049608618,0.04573189,0.029096976,-0.0011431354,-0.03978905,-0.04435751,-0.00035644244,0.0055301036,0.0008524293,0.06934272,0.021227174,0.08728991,0.026173173,-0.15414777,-0.031092308,-0.036938418,0.10431144,0.049500093,0.046374153,-0.023703432,0.017508384,-0.007285482,0.026649937,0.056908775,0.031114556,-0.014766576,-0.024453985,0.061404668,0.030063832,0.010517935,-0.011626273,-0.11907051,-0.049878854,-0.0065002535,0.091837674,-0.06780363,-0.032703076,-0.024004735,-0.013782391,-0.08497261,-0.017533546,-0.041509736,0.025222218,-0.0126129165,0.08450575,-0.030259663,-0.048832983,0.088844866,0.05027635,0.032877415,0.04504784,-0.0012571035,0.060183026,-0.008096822,-0.021749321,-0.027982492,0.049215097,-0.04913557,0.022599233,-0.020450355,-0.11179402,0.019316886,-0.04596524,0.0114047695,-0.017021595,-0.0011315827,-0.05182897,0.110967495,0.05052646,-0.0018147735,0.05367095,-0.018009974,0.030379348,-0.02160375,-0.0303935,0.050258875,-1.3405742e-8,-0.042990413,-0.009826162,-0.008198597,0.025036242,0.018708993,-0.051843923,0.019481562,-0.10666444,0.054140884,0.045902856,-0.0028122133,0.015517318,-0.029660938,0.002335303,0.11331659,0.005164286,-0.0074336585,0.03855115,-0.025545217,-0.053281553,0.012387184,0.0434026,0.017981634,-0.011623318,0.013364723,-0.015141711,-0.047105048,0.061222736,-0.00052686373,0.02636681,0.06865191,0.11597235,-0.114708126,-0.023253685,0.06913801,0.05893901,-0.04172309,-0.005955841,0.061884962,-0.0070329695,-0.017166575,0.07481591,0.024499565,-0.056285683,-0.048357014,-0.006582742,0.013508294,0.04541703,-0.037882496,-0.052686725,0.01873642,0.034344073,0.0015209935,0.06916147,0.04297306,0.005505355,0.027049808,-0.010760837,-0.006432094,0.009110962,0.16792208,-0.06375139,0.07692693,-0.019448077],"terms":[{"number":837934,"weight":2.0986123}]},"examples":[],"factorization":{"columns":[],"groups":[],"ways":[]}},"filter":{"metadata":{},"keys":null},"query_text":"praise","group_names":[]}	1799177785130
01a2e75a4fa275b39d23e258b9b110e9	87152145825703	chats only	{"settings":{"strategy":"most_relevant","learner":"gaussian_process","seed":3,"hint":null,"examples":[],"factorization":{"columns":[],"groups":[],"ways":[]}},"filter":{"metadata":{"channel":"chat"},"keys":null},"query_text":"","group_names":[]}	1799177785250
01a2e75a50f271c7a1087667fbd77f5e	90309452867630	from an example	{"settings":{"strategy":"adaptive","learner":"gaussian_process","seed":4,"hint":null,"examples":[{"vector":[0.000977921,0.0,0.0006519473,0.001955842,0.0,0.014179854,0.13071543,0.0,0.0,0.0105941435,0.040746704,0.004889605,0.01434284,0.0053785653,0.0022818155,0.07953756,0.009127262,0.015646735,0.0,0.04188761,0.0,0.0040746704,0.0034227234,0.014179854,0.00032597364,0.011572065,0.014831802,0.016135694,0.06715057,0.09110963,0.062423944,0.00032597364,0.0,0.0,0.0011409078,0.0,0.0,0.00032597364,0.0022818155,0.0004889605,0.0,0.0013038946,0.00032597364,0.0,0.008475315,0.028848669,0.022003219,0.010594143,0.0,0.0,0.007334407,0.022981144,0.021514261,0.00032597364,0.028685683,0.044821374,0.008801288,0.0,0.0,0.015809722,0.0022818155,0.0,0.0053785653,0.0,0.1276187,0.0014668815,0.015972707,0.010105183,0.0,0.0,0.011572065,0.0,0.0,0.19525822,0.0,0.0,0.005867526,0.0,0.0,0.0,0.0014668815,0.012875958,0.0,0.0016298682,0.02412205,0.0,0.0,0.08002652,0.030315544,0.0,0.0,0.00016298682,0.10724533,0.037812937,0.0,0.0,0.05525254,0.0,0.009453236,0.0,0.13218231,0.0,0.060957074,0.00977921,0.001955842,0.0011409078,0.00766038,0.0,0.010757131,0.0042376574,0.04759215,0.10724534,0.14310244,0.14929593,0.0,0.02412205,0.0,0.15125178,0.0068454463,0.0,0.011898038,0.008964276,0.0,0.14766607,0.0,0.010105183,0.0,0.0,0.027218802,0.0107571315,0.035205152,0.026892826,0.0,0.0,0.0034227234,0.076929785,0.0074973935,0.0,0.0,0.0053785653,0.037160993,0.0,0.0,0.004889604,0.01434284,0.0,0.0,0.0,0.01695063,0.00032597364,0.0,0.001955842,0.006030513,0.04889605,0.023470104,0.049059033,0.00032597364,0.058349285,0.00032597364,0.11197194,0.0,0.012875957,0.056067467,0.031130482,0.050688904,0.0,0.0,0.000977921,0.0022818155,0.0,0.004563631,0.0063564866,0.015483748,0.016135694,0.0060305125,0.0037486968,0.0,0.0008149341,0.10773429,0.00668246,0.0013038946,0.05297072,0.0050525917,0.09469535,0.022981139,0.014668815,0.004563631,0.017276604,0.0,0.0,0.002118829,0.00032597364,0.0,0.025425946,0.0,0.0014668815,0.029826589,0.0,0.17244002,0.025914906,0.000977921,0.0040746704,0.0,0.20275562,0.05753434,0.00032597364,0.0004889605,0.00668246,0.014179854,0.01792855,0.0060305125,0.06274992,0.06389084,0.009453236,0.0063564866,0.072692126,0.004400644,0.0,0.04025775,0.0,0.002770776,0.07513692,0.023633089,0.05215578,0.014831799,0.0,0.002933763,0.0,0.0030967495,0.0022818155,0.0,0.0061935,0.043191507,0.002933763,0.055904485,0.0,0.042539563,0.03536814,0.0,0.0,0.06698758,0.04025775,0.011409077,0.0014668815,0.0,0.018091537,0.055578507,0.003911684,0.0037486968,0.0030967495,0.004400644,0.0,0.0,0.001955842,0.0,0.0,0.148481,0.0,0.0,0.008475314,0.006845447,0.0,0.0,0.0,0.0,0.0053785653,0.0,0.0011409078,0.0,0.039116833,0.0,0.044495404,0.0,0.0011409078,0.012549986,0.18417512,0.0060305125,0.0,0.013201932,0.22932243,0.0,0.0,0.0014668815,0.0,0.0,0.0,0.038790867,0.0006519473,0.30511135,0.042050604,0.0,0.006845447,0.17374396,0.010757131,0.0,0.011735052,0.0,0.001955842,0.006845447,0.0,0.00032597364,0.0004889605,0.053785656,0.0014668815,0.0,0.029174643,0.0,0.042050604,0.10072586,0.0026077891,0.03439022,0.011083104,0.021677248,0.001955842,0.0,0.0,0.0,0.0,0.028848667,0.009453235,0.0,0.0,0.0,0.03944281,0.0042376574,0.07252914,0.0,0.015809722,0.0014668815,0.0035857104,0.0,0.009290249,0.0,0.0,0.004889605,0.006030513,0.01026817,0.018091537,0.0,0.077581726,0.054111622,0.00358571,0.009616223,0.05492656,0.0053785653,0.0024448026,0.0,0.032597363,0.0,0.002933763,0.011246092,0.0,0.011572064,0.0,0.0,0.001955842,0.02004738,0.0105941435,0.0060305125,0.0,0.0052155782,0.021514261,0.07497393,0.016135694,0.027870746,0.02412205,0.001955842,0.0073344074,0.0011409078,0.0,0.0,0.0,0.0,0.0,0.13218231,0.01026817,0.00668246,0.0,0.00668246,0.0,0.0,0.00358571,0.0021188287,0.0014668815,0.03129347,0.016624654,0.043028526,0.0011409078,0.0014668815,0.0,0.0034227234,0.027381787,0.001955842,0.0,0.0767668,0.0008149341,0.008638301,0.0,0.08899081,0.0,0.020373352,0.069758356,0.00032597364,0.0008149341,0.003911684,0.0006519473,0.1647797,0.0,0.0014668815,0.009290248,0.0008149341,0.031782433,0.008312328,0.03650905,0.0,0.010105184,0.31700936,0.0,0.023144128,0.004563631,0.1470141,0.017113615,0.0032597363,0.0,0.0,0.065846674,0.0014668815,0.020210367,0.020210367,0.016135694,0.0,0.0,0.026403865,0.013527906,0.0,0.0,0.0011409078,0.046940207,0.0,0.011083105,0.0,0.0006519473,0.0,0.036835022,0.049547993,0.029989574,0.0032597363,0.0,0.004889605,0.034553204,0.037486974,0.0,0.03080451,0.0008149341,0.0022818155,0.0,0.012875961,0.037975926,0.0,0.0,0.005541552,0.0902947,0.000977921,0.021351274,0.07595186,0.029174643,0.004074671,0.0,0.0,0.0,0.0,0.16461669,0.0,0.03732398,0.0,0.030967496,0.0006519473,0.0,0.03080451,0.024448024,0.00032597364,0.0,0.0011409078,0.0,0.008638302,0.02004738,0.0030967495,0.01743959,0.0,0.0,0.0,0.0,0.0,0.0,0.00032597364,0.0,0.017276602,0.0,0.0,0.112786874,0.0,0.011246091,0.0,0.007986355,0.008964275,0.0,0.0,0.057860322,0.0,0.0,0.0,0.009942195],"terms":[]}],"factorization":{"columns":[],"groups":[],"ways":[]}},"filter":{"metadata":{},"keys":null},"query_text":"","group_names":[]}	1799177785586
01a2e75a51167749b57ce44291fe40fd	124523383424540	pruned and split bags	{"settings":{"strategy":"adaptive","learner":"gaussian_process","seed":5,"hint":null,"examples":[],"factorization":{"columns":[],"groups":[],"ways":[]}},"filter":{"metadata":{},"keys":null},"query_text":"","group_names":[]}	1799177785622
01a2e75a515074d583a497d92439c95c	41993922367545	some nodes	{"settings":{"strategy":"raru","learner":"boosted_trees","seed":6,"hint":null,"examples":[],"factorization":{"columns":[],"groups":[],"ways":[]}},"filter":{"metadata":{},"keys":[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,25,26]},"query_text":"","group_names":[]}	1799177785680
01a2e75a517f751895de6a0c9d3c32b6	48530497358707	column groups	{"settings":{"strategy":"adaptive","learner":"rules","seed":7,"hint":null,"examples":[],"factorization":{"columns":[],"groups":[["price"],["colour"]],"ways":[]}},"filter":{"metadata":{},"keys":null},"query_text":"","group_names":["cheap","colour"]}	1799177785727
\.


--
-- Data for Name: store; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.store (one, id) FROM stdin;
1	01a2e75a46be727db66900f0573e1d60
\.


--
-- Data for Name: tasks; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.tasks (corpus, first_place, job, blob, attempts, holder, leased_until, queued_at) FROM stdin;
87152145825703	92	01a2e75a52e573959762c5c80a6794d9	shard-01a2e75a52eb71f286279309873021d9-b8f4e3acc90a82e7cb522ffcce97cc2a	0		0	1799177786094
\.


--
-- Data for Name: withdrawals; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.withdrawals (corpus, id, before_place) FROM stdin;
\.


--
-- Name: _sqlx_migrations _sqlx_migrations_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public._sqlx_migrations
    ADD CONSTRAINT _sqlx_migrations_pkey PRIMARY KEY (version);


--
-- Name: corpora corpora_id_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.corpora
    ADD CONSTRAINT corpora_id_key UNIQUE (id);


--
-- Name: corpora corpora_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.corpora
    ADD CONSTRAINT corpora_pkey PRIMARY KEY (number);


--
-- Name: events events_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (session, "position");


--
-- Name: failures failures_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.failures
    ADD CONSTRAINT failures_pkey PRIMARY KEY (job, "position");


--
-- Name: items items_corpus_id_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.items
    ADD CONSTRAINT items_corpus_id_key UNIQUE (corpus, id);


--
-- Name: items items_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.items
    ADD CONSTRAINT items_pkey PRIMARY KEY (corpus, key);


--
-- Name: jobs jobs_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (id);


--
-- Name: segments segments_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.segments
    ADD CONSTRAINT segments_pkey PRIMARY KEY (corpus, first_place);


--
-- Name: sessions sessions_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY (id);


--
-- Name: store store_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.store
    ADD CONSTRAINT store_pkey PRIMARY KEY (one);


--
-- Name: tasks tasks_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.tasks
    ADD CONSTRAINT tasks_pkey PRIMARY KEY (corpus, first_place);


--
-- Name: withdrawals withdrawals_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.withdrawals
    ADD CONSTRAINT withdrawals_pkey PRIMARY KEY (corpus, id);


--
-- Name: jobs_by_corpus; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX jobs_by_corpus ON public.jobs USING btree (corpus, state);


--
-- Name: sessions_by_corpus; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX sessions_by_corpus ON public.sessions USING btree (corpus);


--
-- Name: events events_session_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_session_fkey FOREIGN KEY (session) REFERENCES public.sessions(id) ON DELETE CASCADE;


--
-- Name: failures failures_job_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.failures
    ADD CONSTRAINT failures_job_fkey FOREIGN KEY (job) REFERENCES public.jobs(id) ON DELETE CASCADE;


--
-- Name: jobs jobs_corpus_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_corpus_fkey FOREIGN KEY (corpus) REFERENCES public.corpora(number) ON DELETE CASCADE;


--
-- Name: segments segments_corpus_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.segments
    ADD CONSTRAINT segments_corpus_fkey FOREIGN KEY (corpus) REFERENCES public.corpora(number) ON DELETE CASCADE;


--
-- Name: sessions sessions_corpus_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_corpus_fkey FOREIGN KEY (corpus) REFERENCES public.corpora(number) ON DELETE CASCADE;


--
-- Name: tasks tasks_corpus_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.tasks
    ADD CONSTRAINT tasks_corpus_fkey FOREIGN KEY (corpus) REFERENCES public.corpora(number) ON DELETE CASCADE;


--
-- Name: tasks tasks_job_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.tasks
    ADD CONSTRAINT tasks_job_fkey FOREIGN KEY (job) REFERENCES public.jobs(id) ON DELETE CASCADE;


--
-- Name: withdrawals withdrawals_corpus_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.withdrawals
    ADD CONSTRAINT withdrawals_corpus_fkey FOREIGN KEY (corpus) REFERENCES public.corpora(number) ON DELETE CASCADE;


--
-- PostgreSQL database dump complete
--

\unrestrict 4oGpTbVeHQGmOfklhAE8Gigg12CPkIzFaVE8kDr2N57aZNFBJyATt4zWaTr8kNa

