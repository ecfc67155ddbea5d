package books

data class Book(val title: String, val tags: List<String> = emptyList(), var isLent: Boolean = false)

object Catalogue {
    val books = mutableListOf(Book("Emma", listOf("novel", "classic")), Book("Ulysses"))
    val motto by lazy { "read more" }
    val range = 1 to "one"

    fun add(title: String): Int {
        books.add(Book(title))
        return books.size
    }
}

class Member(val name: String) {
    companion object {
        var joined = 0

        fun join() = ++joined
    }
}

fun main() {
    Catalogue.books.size
    Member.join()
    println("ready")
    while (readlnOrNull() != null) println(Catalogue.motto)
}
