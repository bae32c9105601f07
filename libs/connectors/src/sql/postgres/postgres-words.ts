import { wordSet } from '../written/dialect.js';

/** The parts of a SELECT that reach nothing but their own operands. Any other is refused. */
export const NODES = wordSet(`
  SelectStmt ResTarget ColumnRef A_Star A_Const A_Expr A_ArrayExpr A_Indices A_Indirection BoolExpr
  BooleanTest NullTest CaseExpr CaseWhen CoalesceExpr MinMaxExpr RowExpr FuncCall NamedArgExpr
  SQLValueFunction TypeCast CollateClause SubLink SortBy WindowDef GroupingSet GroupingFunc
  CommonTableExpr JoinExpr RangeVar RangeSubselect RangeFunction RangeTableSample ColumnDef
  List String Integer Float Boolean BitString
  JsonObjectConstructor JsonArrayConstructor JsonArrayQueryConstructor JsonObjectAgg JsonArrayAgg
  JsonKeyValue JsonValueExpr JsonIsPredicate JsonFuncExpr JsonArgument JsonTable JsonTableColumn`);

/** Not `regclass` and its like, nor a table's own type, which tell what else the database has. */
export const TYPES = wordSet(`
  bool int2 int4 int8 float4 float8 numeric money text varchar bpchar char bytea bit varbit uuid
  date time timetz timestamp timestamptz interval json jsonb jsonpath inet cidr macaddr tsvector tsquery
  int4range int8range numrange daterange tsrange tstzrange point`);

/** Built-in functions that have no effect, and that read nothing but their arguments and the clock. */
export const FUNCTIONS = wordSet(`
  count sum avg min max any_value array_agg string_agg bool_and bool_or every bit_and bit_or bit_xor
  json_agg jsonb_agg json_object_agg jsonb_object_agg range_agg corr covar_pop covar_samp stddev
  stddev_pop stddev_samp variance var_pop var_samp regr_avgx regr_avgy regr_count regr_intercept
  regr_r2 regr_slope regr_sxx regr_sxy regr_syy mode percentile_cont percentile_disc

  row_number rank dense_rank percent_rank cume_dist ntile lag lead first_value last_value nth_value

  abs cbrt ceil ceiling degrees div erf erfc exp factorial floor gcd lcm ln log log10 min_scale mod pi
  pow power radians random random_normal round scale sign sqrt trim_scale trunc width_bucket
  sin cos tan cot asin acos atan atan2 sind cosd tand asind acosd atand atan2d sinh cosh tanh

  ascii bit_length btrim char_length character_length chr concat concat_ws convert_from convert_to
  decode encode format initcap is_normalized left length like_escape lower lpad ltrim md5 normalize
  octet_length overlay position quote_ident quote_literal regexp_count regexp_instr regexp_like
  regexp_match regexp_matches regexp_replace regexp_split_to_array regexp_split_to_table regexp_substr
  repeat replace reverse right rpad rtrim sha224 sha256 sha384 sha512 similar_to_escape split_part
  starts_with string_to_array string_to_table strpos substr substring to_hex translate upper
  to_tsvector to_tsquery plainto_tsquery phraseto_tsquery websearch_to_tsquery ts_rank

  age clock_timestamp date date_add date_bin date_part date_subtract date_trunc extract isfinite
  justify_days justify_hours justify_interval make_date make_interval make_time make_timestamp
  make_timestamptz now overlaps statement_timestamp timezone to_char to_date to_number to_timestamp
  transaction_timestamp

  array_append array_cat array_dims array_fill array_length array_lower array_ndims array_position
  array_positions array_prepend array_remove array_replace array_reverse array_sort array_to_string
  array_upper cardinality generate_series generate_subscripts trim_array unnest
  daterange int4range int8range numrange tsrange tstzrange isempty lower_inc upper_inc lower_inf upper_inf

  array_to_json row_to_json to_json to_jsonb json_array_elements json_array_elements_text
  json_array_length json_build_array json_build_object json_each json_each_text json_extract_path
  json_extract_path_text json_object json_object_keys json_strip_nulls json_to_record json_to_recordset
  json_typeof jsonb_array_elements jsonb_array_elements_text jsonb_array_length jsonb_build_array
  jsonb_build_object jsonb_each jsonb_each_text jsonb_exists jsonb_extract_path jsonb_extract_path_text
  jsonb_insert jsonb_object jsonb_object_keys jsonb_path_exists jsonb_path_match jsonb_path_query
  jsonb_path_query_array jsonb_path_query_first jsonb_pretty jsonb_set jsonb_strip_nulls
  jsonb_to_record jsonb_to_recordset jsonb_typeof

  num_nonnulls num_nulls gen_random_uuid pg_typeof host text bool int4 int8 float8`);
