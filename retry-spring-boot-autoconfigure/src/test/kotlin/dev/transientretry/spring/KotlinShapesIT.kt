package dev.transientretry.spring

import dev.transientretry.Idempotent
import dev.transientretry.RetryContext
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withTimeout
import org.assertj.core.api.Assertions.assertThat
import org.assertj.core.api.Assertions.assertThatThrownBy
import org.junit.jupiter.api.Test
import kotlin.time.Duration
import kotlin.time.Duration.Companion.seconds

class KotlinShapesIT {

    open class Service {
        @TransientRetry
        open fun result(): Result<Int> = runCatching { Apps.succeedOn(3) }

        @TransientRetry
        open suspend fun suspendedResult(): Result<Int> = runCatching { Apps.succeedOn(3) }

        @TransientRetry(idempotent = Idempotent.TRUE)
        open suspend fun slow(): Int {
            val attempt = RetryContext.current().attempt()
            return if (attempt < 3) withTimeout(5) { awaitCancellation() } else attempt
        }

        @TransientRetry(fallback = "hidden")
        open fun one(): String = throw Apps.refused()

        internal fun hidden(): String = "internal"

        @TransientRetry(fallback = "timed")
        open fun two(limit: Duration): String = throw Apps.refused()

        fun timed(limit: Duration): String = limit.toString()

        @TransientRetry(fallback = "never")
        open fun three(): String = throw Apps.refused()

        fun never(failure: Throwable): Nothing = throw IllegalStateException("translated", failure)

        @TransientRetry(fallback = "neverSuspended")
        open suspend fun four(limit: Duration): String = throw Apps.refused()

        internal suspend fun neverSuspended(limit: Duration): Nothing = throw IllegalStateException("after $limit")
    }

    private fun with(test: suspend (Service) -> Unit) {
        Apps.virtual(Service::class.java).run { context -> runBlocking { test(context.getBean(Service::class.java)) } }
    }

    @Test
    fun `a failed Result is retried`() = with { service ->
        assertThat(service.result().getOrThrow()).isEqualTo(3)
        assertThat(service.suspendedResult().getOrThrow()).isEqualTo(3)
    }

    @Test
    fun `withTimeout is a timeout and no cancellation`() = with { service -> assertThat(service.slow()).isEqualTo(3) }

    @Test
    fun `a fallback may be internal, take a value class, or return Nothing`() = with { service ->
        assertThat(service.one()).isEqualTo("internal")
        assertThat(service.two(2.seconds)).isEqualTo("2s")
        assertThatThrownBy { service.three() }.hasMessage("translated")
        assertThat(runCatching { service.four(2.seconds) }.exceptionOrNull()).hasMessage("after 2s")
    }
}
