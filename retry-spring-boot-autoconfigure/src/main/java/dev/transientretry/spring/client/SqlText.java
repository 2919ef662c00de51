package dev.transientretry.spring.client;

import dev.transientretry.spi.Causes;
import java.util.Set;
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

    private static final Pattern HARMLESS_FAMILY =
            Pattern.compile("(array|date|jsonb?|regexp|st|stddev|ts|var|percentile)_\\w+|pg_(try_)?advisory\\w+");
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

    /** Whichever of the two may do more. */
    public SqlText orWorse(SqlText other) {
        return compareTo(other) >= 0 ? this : other;
    }

    private static SqlText judge(String sql) {
        SqlText standard = read(new SqlWords(sql, false));
        // In MySQL a backslash escapes a quote, and elsewhere it does not. The reading that allows more counts.
        return sql.indexOf('\\') < 0 ? standard : standard.orWorse(read(new SqlWords(sql, true)));
    }

    private static SqlText read(SqlWords words) {
        int first = 0;
        while (words.is(first, "(")) {
            first++;
        }
        SqlText kind = switch (words.get(first)) {
            case "select", "with", "values", "table", "show", "set", "explain", "describe", "savepoint", "release" ->
                READ;
            case "insert", "update", "delete", "merge", "replace", "upsert" -> SINGLE_WRITE;
            case "create", "alter", "drop", "truncate", "rename", "grant", "revoke" -> DEFINITION;
            default -> OTHER;
        };
        int statement = 0;
        for (int i = 0; i < words.size(); i++) {
            if (words.is(i, "commit") ? i == statement : words.is(i, "autocommit") && words.is(statement, "set")) {
                return COMMIT;
            } else if (words.is(i, ";") && i + 1 < words.size()) {
                statement = i + 1;
                kind = OTHER;
            } else if (kind.compareTo(SINGLE_WRITE) < 0) {
                kind = kind.orWorse(inQuery(words, i));
            }
        }
        return kind;
    }

    /** What one word of a query may do. */
    private static SqlText inQuery(SqlWords words, int i) {
        return switch (words.get(i)) {
            case "insert", "delete", "merge", "into" -> SINGLE_WRITE;
            case "update" ->
                words.is(i - 1, "for") || (words.is(i - 1, "key") && words.is(i - 2, "no")) ? READ : SINGLE_WRITE;
            case "(" ->
                words.isName(i - 1) && !isHarmless(words, i - 1) && !isJoinOrColumns(words, i) ? FUNCTION_CALL : READ;
            default -> READ;
        };
    }

    /** Whether the name before a bracket is an alias, a type, a keyword or a function that is known. */
    private static boolean isHarmless(SqlWords words, int name) {
        int start = name;
        while (words.is(start - 1, ".")) {
            start -= 2;
        }
        if (words.is(start - 1, "as") || (words.is(start - 1, ":") && words.is(start - 2, ":"))) {
            return true;
        }
        return start < name
                ? words.is(start, "pg_catalog")
                : HARMLESS.contains(words.get(name))
                        || HARMLESS_FAMILY.matcher(words.get(name)).matches();
    }

    /** Whether the bracket is Oracle's outer join, or lists the columns of a common table expression. */
    private static boolean isJoinOrColumns(SqlWords words, int bracket) {
        int end = bracket + 1;
        while (words.isName(end) || words.is(end, ",")) {
            end++;
        }
        int body = end + 2;
        while (words.is(body, "not") || words.is(body, "materialized")) {
            body++;
        }
        return (words.is(bracket + 1, "+") && words.is(bracket + 2, ")"))
                || (words.is(end, ")") && words.is(end + 1, "as") && words.is(body, "("));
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
