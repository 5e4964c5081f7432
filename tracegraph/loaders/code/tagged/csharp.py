"""The grammar of C#."""

from posixpath import dirname

import tree_sitter_c_sharp

from tracegraph.loaders.code.tagged.facts import Rules
from tracegraph.loaders.code.tagged.grammar import Grammar
from tracegraph.loaders.code.tagged.walkers.csharp import CSharpWalker
from tracegraph.paths import is_test_file

_PATTERNS = """
(namespace_declaration name: (_) @name) @namespace
(file_scoped_namespace_declaration name: (_) @name) @namespace
(class_declaration name: (_) @name) @class
(struct_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @interface
(method_declaration name: (_) @name parameters: (_) @parameters) @function
(constructor_declaration name: (_) @name parameters: (_) @parameters) @function
(local_function_statement name: (_) @name parameters: (_) @parameters) @function
(property_declaration name: (_) @name) @field
(enum_member_declaration name: (_) @name) @field
(field_declaration (variable_declaration (variable_declarator name: (_) @name) @field))
"""
_LIBRARY = {
    "Task.await ValueTask.await Result Key Item1 Current GetResult Object": "K",
    "Tuple.Value Item2 KeyValuePair.Value": "E",
    "Value GetValueOrDefault GetOrAdd": "V",
    "Keys": "List<K>",
    "Values": "List<V>",
    "First FirstOrDefault Last LastOrDefault Single SingleOrDefault ElementAt ElementAtOrDefault": "T",
    "Find FindLast Peek Pop Dequeue MinBy MaxBy": "T",
    "Where OrderBy OrderByDescending ThenBy ThenByDescending Skip Take SkipWhile TakeWhile Distinct DistinctBy "
    "Concat Union Except Intersect Reverse Append Prepend ToHashSet AsEnumerable AsReadOnly "
    "ToImmutableArray ToImmutableList GetEnumerator": "IEnumerable<T>",
    "ToList FindAll": "List<T>",
    "AsSpan Slice": "ReadOnlySpan<T>",
    "ToArray": "Array<T>",
    "ConfigureAwait GetAwaiter AsTask *.Received *.DidNotReceive": "S",
    "Select ConvertAll": "IEnumerable<R>",
    "SelectMany": "IEnumerable<F>",
    "GroupBy": "List<List<T>>",
    "ToDictionary": "Dictionary<object,T>",
    "*.OfType *.Cast Enumerable.Empty": "IEnumerable<G>",
    "*.GetService *.GetRequiredService .CreateInstance .Deserialize .DeserializeObject .IsType .For .Of .Fake": "G",
    ".IsAssignableFrom": "G",
    "Array.Empty": "Array<G>",
    ".Single": "B",
    ".FromResult": "Task<A>",
    ".Run": "Task<R>",
    "*.ToString .nameof string.Format string.Join string.Concat string.Substring string.Trim string.Replace": "string",
    "*.GetType": "Type",
    "*.Equals Any All Contains ContainsKey": "bool",
    "*.GetHashCode Count Length": "int",
}

GRAMMAR = Grammar(
    tree_sitter_c_sharp.language,
    _PATTERNS,
    CSharpWalker,
    Rules(
        # Tests are in projects of their own, and `TestResult.cs` may well be part of a product.
        is_test=lambda path: is_test_file(f"{dirname(path)}/"),
        library=_LIBRARY,
        keeps_to_itself=True,
        transparent=("Nullable", "Expression"),
        bare_members=True,
        overloads=True,
    ),
)
