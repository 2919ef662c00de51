package dev.transientretry.spring.client;

import dev.transientretry.spi.Causes;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.util.ConcurrentLruCache;

/** What a statement may do, as far as its text tells. In doubt, it may write. */
public enum SqlText {
    /** It changes nothing. */
    READ,
    /** A query that calls a function which is not known to change nothing. */
    FUNCTION_CALL,
    /** A write that the database applies as a whole or not at all. */
    SINGLE_WRITE,
    /** A change of the schema, at which some databases commit. */
    DEFINITION,
    /** It commits the open transaction. */
    COMMIT,
    /** Anything else, such as a procedure, which may fail after it has committed a part of its work. */
    OTHER;

    private static final Pattern QUOTED_OR_COMMENT =
            Pattern.compile("'[^']*+'|(\"[^\"]*+\"|`[^`]*+`)|--[^\\n]*+|/\\*(?!m?!).*?\\*/", Pattern.DOTALL);
    private static final Pattern FIRST_WORD = Pattern.compile("[\\s(]*+([a-z]*+)");
    private static final Pattern COMMITS = Pattern.compile("(^|;)\\s*+(commit|set\\s++\\S*autocommit)\\b");
    private static final Pattern SEVERAL = Pattern.compile(";\\s*+\\S");
    private static final Pattern ROW_LOCK = Pattern.compile("\\bfor\\s++(no\\s++key\\s++)?update\\b");
    private static final Pattern WRITES = Pattern.compile("\\b(insert|update|delete|merge|into)\\b");

    /** A name before a bracket, unless it is an alias, a type, a common table expression or Oracle's outer join. */
    private static final Pattern CALL = Pattern.compile(
            "(\\bas\\s++|::\\s*+)?(?<![\\w.$])([a-z_][\\w.$]*+)\\s*+\\((?!\\+\\)|[\\w\\s,]*+\\)\\s*+as\\s*+[a-z ]*+\\()");

    private static final Pattern HARMLESS_FAMILY = Pattern.compile(
            "(array|date|jsonb?|regexp|st|stddev|ts|var|percentile)_\\w+|(pg_(try_)?advisory|pg_catalog\\.)\\w+");
    private static final Set<String> HARMLESS = Set.of(harmlessWords());

    private static final int LONGEST_CACHED = 16 * 1024;
    private static final ConcurrentLruCache<String, SqlText> JUDGED = new ConcurrentLruCache<>(1024, SqlText::judge);

    /** Spring quotes the statement in the middle of its message, and Hibernate at the end. */
    private static final Pattern IN_MESSAGE = Pattern.compile(
            "\\A(?:JDBC exception executing SQL \\[(?:(?!(?i)select|with).*?] \\[)?(.*)]\\z|.*?\\bSQL \\[(.*?)]; )",
            Pattern.DOTALL);

    /** Judges a statement. */
    public static SqlText of(String sql) {
        return sql.length() > LONGEST_CACHED ? judge(sql) : JUDGED.get(sql);
    }

    /** Whether the failure's message names its statement, and that is a read. */
    public static boolean quotesRead(Throwable failure) {
        Matcher quoted = IN_MESSAGE.matcher(Causes.message(failure));
        return quoted.lookingAt() && of(quoted.group(quoted.group(1) != null ? 1 : 2)) == READ;
    }

    /** Whether the database's refusal of the statement proves that it left nothing behind. */
    public boolean isAtomic() {
        return this == SINGLE_WRITE || this == FUNCTION_CALL;
    }

    private static SqlText judge(String sql) {
        String lower = sql.toLowerCase(Locale.ROOT);
        // In MySQL a backslash escapes a quote, and elsewhere it does not. The reading that allows more counts.
        SqlText standard = read(lower);
        SqlText escaped = lower.contains("\\'") ? read(lower.replace("\\\\", "").replace("\\'", "")) : standard;
        return standard.compareTo(escaped) >= 0 ? standard : escaped;
    }

    private static SqlText read(String sql) {
        String words = QUOTED_OR_COMMENT.matcher(sql).replaceAll(match -> match.group(1) == null ? " " : "quoted");
        Matcher first = FIRST_WORD.matcher(words);
        if (COMMITS.matcher(words).find()) {
            return COMMIT;
        } else if (SEVERAL.matcher(words).find() || !first.lookingAt()) {
            return OTHER;
        }
        return switch (first.group(1)) {
            case "select", "with", "values", "table", "show", "set", "explain", "describe", "savepoint", "release" ->
                WRITES.matcher(ROW_LOCK.matcher(words).replaceAll(" ")).find()
                        ? SINGLE_WRITE
                        : CALL.matcher(words).results().allMatch(SqlText::isHarmless) ? READ : FUNCTION_CALL;
            case "insert", "update", "delete", "merge", "replace", "upsert" -> SINGLE_WRITE;
            case "create", "alter", "drop", "truncate", "rename", "grant", "revoke" -> DEFINITION;
            default -> OTHER;
        };
    }

    private static boolean isHarmless(MatchResult call) {
        String name = call.group(2);
        return call.group(1) != null
                || HARMLESS.contains(name)
                || HARMLESS_FAMILY.matcher(name).matches();
    }

    /** Keywords, types, and the built-in functions that change no data. A sequence's next value leaves only a gap. */
    private static String[] harmlessWords() {
        return """
                against all and any array as between by case cast cube distinct else escape except exists filter first
                from group grouping having ilike in index intersect interval is join key lateral like limit match next
                not offset on or over partition rollup row select sets some table then top union using value values
                when where with bigint char datetime2 decimal float numeric nvarchar timestamp varbinary varchar varchar2
                abs age ascii avg bit_and bit_or bool_and bool_or btrim cardinality ceil ceiling char_length
                character_length charindex chr coalesce concat concat_ws convert convert_tz cos count count_big
                cume_dist curdate current_database current_date current_schema current_setting current_time
                current_timestamp currval curtime database date dateadd datediff datepart day dayofweek decode
                dense_rank encode every exp extract field find_in_set first_value floor format found_rows from_unixtime
                gen_random_uuid generate_series getdate getutcdate greatest group_concat hex hour if ifnull iif initcap
                instr isnull lag last_insert_id last_value lastval lead least left len length listagg ln localtimestamp
                locate log lower lpad ltrim max md5 min minute mod month nextval now nth_value ntile nullif nvl nvl2
                octet_length overlay percent_rank pg_backend_pid pg_sleep plainto_tsquery position pow power rand random
                rank repeat replace reverse right round row_number row_to_json rpad rtrim scope_identity second
                set_config sign similarity sin sleep split_part sqrt str_to_date string_agg string_to_array strpos
                substr substring substring_index sum sysdate time timestampadd timestampdiff timezone to_char to_date
                to_json to_jsonb to_number to_timestamp to_tsquery to_tsvector translate trim trunc txid_current
                unaccent unhex unix_timestamp unnest upper uuid version websearch_to_tsquery week year
                """.strip().split("\\s+");
    }
}
