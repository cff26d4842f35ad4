-- One step from each object: $1 its kind, $2 its oid. A row has the object's position, and then either
-- the kind and oid of an object that it leads to, a stored expression, or a fact with a schema and a name.
SELECT o.position, step.*
FROM unnest($1::text[], $2::oid[]) WITH ORDINALITY AS o(kind, id, position),
LATERAL (
	SELECT CASE WHEN p.provolatile = 'v' THEN 'volatile' ELSE 'stable' END || CASE WHEN p.prolang IN (12, 13) THEN ' C' ELSE '' END,
		0::oid, (SELECT nspname::text FROM pg_namespace WHERE oid = p.pronamespace), p.proname::text
	FROM pg_proc p WHERE o.kind = 'function' AND p.oid = o.id
	UNION ALL
	SELECT next.*, '' FROM pg_proc p, LATERAL (
		SELECT 'type', t, '' FROM unnest(p.proargtypes::oid[]) t WHERE t >= 16384
		UNION ALL SELECT 'held', t, '' FROM unnest(p.proallargtypes || p.prorettype) t WHERE t >= 16384
		UNION ALL SELECT 'tree', 0, p.proargdefaults::text WHERE p.proargdefaults IS NOT NULL
		UNION ALL SELECT 'builds', 0, '' WHERE p.pronargs > 1 AND p.prorettype::regtype::text LIKE 'any%'
		UNION ALL SELECT 'function', f::oid, '' FROM pg_aggregate a, unnest(ARRAY[a.aggtransfn, a.aggfinalfn, a.aggcombinefn,
			a.aggserialfn, a.aggdeserialfn, a.aggmtransfn, a.aggminvtransfn, a.aggmfinalfn]) f WHERE a.aggfnoid = p.oid AND f::oid <> 0
		UNION ALL SELECT 'type', a.aggtranstype, '' FROM pg_aggregate a WHERE a.aggfnoid = p.oid AND a.aggtranstype >= 16384
		UNION ALL SELECT 'operator', a.aggsortop, '' FROM pg_aggregate a WHERE a.aggfnoid = p.oid AND a.aggsortop >= 16384
	) next WHERE o.kind = 'function' AND p.oid = o.id
	UNION ALL
	-- The planner may put an operator's commutator or negator in its place.
	SELECT next.*, '', '' FROM pg_operator r,
		LATERAL (VALUES ('function', r.oprcode::oid), ('operator', r.oprcom), ('operator', r.oprnegate)) next(kind, id)
	WHERE o.kind = 'operator' AND r.oid = o.id AND next.id <> 0
	UNION ALL
	SELECT CASE c.relkind WHEN 'f' THEN 'foreign' WHEN 'v' THEN 'view' ELSE 'table' END,
		0, (SELECT nspname::text FROM pg_namespace WHERE oid = c.relnamespace), c.relname::text
	FROM pg_class c WHERE o.kind = 'relation' AND c.oid = o.id
	UNION ALL
	SELECT next.*, '' FROM pg_class c, LATERAL (
		SELECT 'tree', 0::oid, r.ev_action::text FROM pg_rewrite r WHERE r.ev_class = c.oid AND r.ev_type = '1' AND c.relkind = 'v'
		UNION ALL SELECT 'tree', 0, p.polqual::text FROM pg_policy p WHERE p.polrelid = c.oid AND p.polcmd IN ('r', '*') AND c.relrowsecurity
		UNION ALL SELECT 'relation', i.inhrelid, '' FROM pg_inherits i WHERE i.inhparent = c.oid
			AND (SELECT child.relkind = 'f' OR child.relhassubclass FROM pg_class child WHERE child.oid = i.inhrelid)
		UNION ALL SELECT 'held', c.reltype, ''
	) next WHERE o.kind = 'relation' AND c.oid = o.id AND c.oid >= 16384
	UNION ALL
	-- A value of a held type is only read. One of a 'type' may be made, which runs its domain's checks.
	SELECT next.*, '' FROM pg_type t, LATERAL (
		SELECT o.kind, part, '' FROM unnest(ARRAY[t.typbasetype, t.typelem]) part WHERE part >= 16384
		UNION ALL SELECT 'held', t.typarray, '' WHERE EXISTS (SELECT FROM pg_cast k WHERE k.oid >= 16384 AND t.typarray IN (k.castsource, k.casttarget))
		UNION ALL SELECT o.kind, a.atttypid, '' FROM pg_attribute a WHERE a.attrelid = t.typrelid AND a.attnum > 0 AND a.atttypid >= 16384
		UNION ALL SELECT o.kind, d.refobjid, '' FROM pg_depend d WHERE t.typtype IN ('r', 'm') AND d.classid = 'pg_type'::regclass
			AND d.objid = t.oid AND d.refclassid = 'pg_type'::regclass
		UNION ALL SELECT 'tree', 0, k.conbin::text FROM pg_constraint k WHERE o.kind = 'type' AND k.contypid = t.oid
		UNION ALL SELECT 'domain', 0, t.typname::text WHERE t.typtype = 'd'
		UNION ALL SELECT CASE WHEN k.castcontext = 'i' OR k.casttarget IN ('json'::regtype, 'jsonb'::regtype) THEN 'function' ELSE 'cast' END, k.castfunc, ''
			FROM pg_cast k WHERE k.oid >= 16384 AND t.oid IN (k.castsource, k.casttarget) AND k.castfunc <> 0
			AND (SELECT p.provolatile = 'v' FROM pg_proc p WHERE p.oid = k.castfunc)
		-- Sorting and grouping call the functions of its operator classes.
		UNION ALL SELECT 'function', p.oid, '' FROM pg_proc p WHERE p.provolatile = 'v' AND p.prolang NOT IN (12, 13) AND p.oid = ANY (ARRAY(
			SELECT s.amproc::oid FROM pg_amproc s WHERE s.oid >= 16384 AND s.amproclefttype = t.oid
			UNION ALL SELECT (SELECT r.oprcode::oid FROM pg_operator r WHERE r.oid = s.amopopr) FROM pg_amop s WHERE s.oid >= 16384 AND s.amoplefttype = t.oid))
	) next WHERE o.kind IN ('type', 'held') AND t.oid = o.id
) AS step
