package dev.transientretry.spring.client;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The words and signs of a statement, in lower case, without its literals and comments. A quoted name is the word {@code quoted}. */
final class SqlWords {

    private final List<String> words = new ArrayList<>();

    /** Reads it in one pass. */
    SqlWords(String sql, boolean backslashEscapes) {
        for (int at = 0; at < sql.length(); ) {
            char first = sql.charAt(at);
            int end = Character.isWhitespace(first)
                    ? at + 1
                    : Character.isLetterOrDigit(first) ? -1 : endOfSkipped(sql, at, backslashEscapes);
            if (end < 0) {
                end = Math.max(endOfWord(sql, at), at + 1);
                words.add(sql.substring(at, end).toLowerCase(Locale.ROOT));
            } else if (first == '"' || first == '`') {
                words.add("quoted");
            }
            at = end;
        }
    }

    int size() {
        return words.size();
    }

    /** Empty before the first and past the last. */
    String get(int index) {
        return index >= 0 && index < words.size() ? words.get(index) : "";
    }

    boolean is(int index, String word) {
        return get(index).equals(word);
    }

    /** Whether it is a keyword or a name, and so no sign or number. */
    boolean isName(int index) {
        String word = get(index);
        return !word.isEmpty() && isWordPart(word.charAt(0)) && !Character.isDigit(word.charAt(0));
    }

    private static boolean isWordPart(char c) {
        return Character.isLetterOrDigit(c) || c == '_' || c == '$';
    }

    private static int endOfWord(String sql, int start) {
        int end = start;
        while (end < sql.length() && isWordPart(sql.charAt(end))) {
            end++;
        }
        return end;
    }

    /** Where the quotation or comment that starts here ends; -1 if none starts, or it never ends. */
    private static int endOfSkipped(String sql, int start, boolean backslashEscapes) {
        char first = sql.charAt(start);
        if (first == '\'' || first == '"' || first == '`') {
            for (int at = start + 1; at < sql.length(); at++) {
                if (sql.charAt(at) == first) {
                    return at + 1;
                } else if (backslashEscapes && sql.charAt(at) == '\\') {
                    at++;
                }
            }
        } else if (first == '$') {
            // PostgreSQL quotes between two equal tags, as in $$it's$$.
            int tagEnd = sql.indexOf('$', start + 1);
            int end = tagEnd < 0 || tagEnd >= endOfWord(sql, start)
                    ? -1
                    : sql.indexOf(sql.substring(start, tagEnd + 1), tagEnd + 1);
            return end < 0 ? -1 : end + tagEnd + 1 - start;
        } else if (sql.startsWith("--", start)) {
            int end = sql.indexOf('\n', start);
            return end < 0 ? sql.length() : end;
        } else if (sql.startsWith("/*", start) && !isExecutable(sql, start + 2)) {
            int end = sql.indexOf("*/", start + 2);
            return end < 0 ? -1 : end + 2;
        }
        return -1;
    }

    /** MySQL and MariaDB run a comment that starts so. */
    private static boolean isExecutable(String sql, int at) {
        return sql.startsWith("!", at) || sql.regionMatches(true, at, "m!", 0, 2);
    }
}
