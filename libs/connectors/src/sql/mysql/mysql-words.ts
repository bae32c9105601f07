import { wordSet } from '../written/dialect.js';

/** They write, lock, advance a sequence, or name a table or a user where the parser sees none. */
export const FORBIDDEN = wordSet(
  `into outfile procedure update lock table current_user current_role`,
);

export const INFIX = wordSet(`
  and or xor div mod is in like rlike regexp between collate member sounds union except intersect join`);

/** Keywords and types that a bracket may follow. */
export const BEFORE_BRACKETS = wordSet(`
  select distinct distinctrow all any some from join straight_join lateral on using where by having group
  union except intersect as and or xor not in is exists between like rlike regexp escape div case when
  then else over values row rollup interval against match columns of for both leading trailing binary
  decimal dec numeric nchar varchar datetime double float int integer bigint index key`);

/** Built-in functions that have no effect, and that read nothing but their arguments and the clock. */
export const FUNCTIONS = wordSet(`
  count sum avg min max any_value group_concat bit_and bit_or bit_xor std stddev stddev_pop stddev_samp
  variance var_pop var_samp json_arrayagg json_objectagg grouping median percentile_cont percentile_disc

  row_number rank dense_rank percent_rank cume_dist ntile lag lead first_value last_value nth_value

  if ifnull nullif isnull coalesce nvl nvl2 greatest least cast convert

  abs acos asin atan atan2 bit_count ceil ceiling conv cos cot crc32 degrees exp floor ln log log10 log2
  mod pi pow power radians rand round sign sin sqrt tan truncate

  ascii bin bit_length char char_length character_length chr concat concat_ws elt field find_in_set format
  from_base64 hex insert instr lcase left length locate lower lpad ltrim md5 mid oct octet_length ord
  position quote regexp_instr regexp_like regexp_replace regexp_substr repeat replace reverse right rpad
  rtrim sha sha1 sha2 soundex space strcmp substr substring substring_index to_base64 to_char trim ucase
  unhex upper uuid bin_to_uuid uuid_to_bin inet_aton inet_ntoa

  add_months adddate addtime convert_tz curdate current_date current_time current_timestamp curtime date
  date_add date_format date_sub datediff day dayname dayofmonth dayofweek dayofyear extract from_days
  from_unixtime get_format hour last_day localtime localtimestamp makedate maketime microsecond minute
  month monthname now period_add period_diff quarter sec_to_time second str_to_date subdate subtime
  sysdate time time_format time_to_sec timediff timestamp timestampadd timestampdiff to_days to_seconds
  unix_timestamp utc_date utc_time utc_timestamp week weekday weekofyear year yearweek

  json_array json_contains json_contains_path json_depth json_exists json_extract json_insert json_keys
  json_length json_merge_patch json_merge_preserve json_object json_overlaps json_query json_quote
  json_remove json_replace json_search json_set json_table json_type json_unquote json_valid json_value`);
