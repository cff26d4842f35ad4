-- What each name of a statement could be: $1 its use, $2 its schema, $3 the name.
-- Each row is the kind and the oid of an object. An oid under 16384 is built in.
SELECT found.kind, found.id
FROM unnest($1::text[], $2::name[], $3::name[]) AS m(use, schema, name),
LATERAL (
	SELECT 'relation', c.oid, c.relnamespace FROM pg_class c
	WHERE m.use = 'object' AND c.relname = m.name AND c.relkind IN ('r', 'p', 'v', 'm', 'f')
		-- Most tables lead nowhere, and leaving them out here saves a round trip.
		AND CASE WHEN c.oid < 16384 THEN c.relname IN ('pg_file_settings', 'pg_hba_file_rules', 'pg_ident_file_mappings')
			ELSE c.relkind IN ('v', 'f') OR c.relrowsecurity OR c.relhassubclass
				OR EXISTS (SELECT FROM pg_attribute a WHERE a.attrelid = c.oid AND a.attnum > 0 AND a.atttypid >= 16384 OFFSET 0)
				OR EXISTS (SELECT FROM pg_depend d WHERE d.refclassid = 'pg_type'::regclass AND d.refobjid = c.reltype AND d.deptype = 'n' OFFSET 0) END
	UNION ALL
	SELECT 'type', t.oid, t.typnamespace FROM pg_type t
	WHERE m.use IN ('object', 'type') AND t.typname = m.name AND t.oid >= 16384
		AND (m.use = 'type' OR t.typrelid = 0 OR (SELECT c.relkind FROM pg_class c WHERE c.oid = t.typrelid) = 'c')
	UNION ALL
	SELECT 'function', p.oid, p.pronamespace FROM pg_proc p
	WHERE m.use IN ('call', 'field', 'row field') AND p.proname = m.name AND p.prokind <> 'p'
		AND p.prorettype <> 'trigger'::regtype AND 'internal'::regtype <> ALL (p.proargtypes)
		-- The numbers are anyarray, anyelement and their kin.
		AND (p.oid >= 16384 OR p.provolatile = 'v' OR p.provolatile = 's' AND p.proname ~ $4 OR p.pronargs > 1 AND p.prorettype IN (2277, 2283, 2776, 5077, 5078, 5079))
		AND (m.use = 'call' OR p.pronargs > 0 AND p.pronargs - p.pronargdefaults <= 1)
		AND (m.use <> 'row field' OR (SELECT t.typtype FROM pg_type t WHERE t.oid = coalesce(nullif(p.provariadic, 0), p.proargtypes[0])) IN ('c', 'p', 'd')
			OR EXISTS (SELECT FROM pg_cast k WHERE k.oid >= 16384 AND k.casttarget = p.proargtypes[0] AND k.castcontext = 'i' OFFSET 0))
	UNION ALL
	SELECT 'operator', o.oid, o.oprnamespace FROM pg_operator o
	WHERE m.use = 'operator' AND o.oid >= 16384 AND o.oprname = m.name
) AS found(kind, id, namespace)
WHERE (SELECT CASE WHEN m.schema = '' THEN n.nspname = ANY (current_setting('mcpd.path')::name[]) ELSE n.nspname = m.schema END
	FROM pg_namespace n WHERE n.oid = found.namespace)
UNION ALL
-- No name leads to a cast between two built-in types.
SELECT CASE WHEN k.castcontext = 'e' THEN 'cast' ELSE 'function' END, k.castfunc
FROM pg_cast k WHERE k.oid >= 16384 AND k.castsource < 16384 AND k.casttarget < 16384 AND k.castfunc <> 0
