import json

import pytest

from mcp_app_debug.gather.responses.route_folder import RoutedFile, find_file

PACKAGES = {
    "all": {"unpkg": "u.js", "browser": "b.js", "module": "m.js", "main": "c.js"},
    "mapped": {"browser": {"fs": False}, "main": "./dist/c"},
    "modern": {"exports": {".": {"require": "./c.js", "import": {"default": "./m.js"}}}},
    "@acme/ui": {"unpkg": "gone.js", "main": "dist", "exports": {"./all": {"default": "./dist/index.js"}}},
    "escapes": {"main": "../../secret.js"},
}
FILES = [
    *(
        "one.js",
        "two/index.js",
        "two@2.0.0/index.js",
        "logo@2x.png",
        "logo",
        "broken/index.js",
        "../secret.js",
    ),
    *(f"{name}/{file}" for name in ("all", "modern") for file in ("u.js", "b.js", "m.js", "c.js")),
    *("mapped/dist/c.js", "@acme/ui/dist/index.js"),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("route") / "cdn"
    manifests = {f"{name}/package.json": json.dumps(fields) for name, fields in PACKAGES.items()}
    for name, text in (manifests | {"broken/package.json": "{"} | dict.fromkeys(FILES, "")).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    (folder / "link.js").symlink_to(folder / "../secret.js")
    return folder


@pytest.mark.parametrize(
    ("path", "file", "entry"),
    [
        ("one.js", "one.js", ""),
        ("one", "one.js", ""),
        ("one@^1.2", "one.js", ""),
        ("@1.2.3/one.js", "one.js", ""),
        ("two", "two/index.js", "index.js"),
        ("two@1.0.0/", "two/index.js", "index.js"),
        ("two@2.0.0/index", "two@2.0.0/index.js", ""),
        ("logo@2x.png", "logo@2x.png", ""),
        ("all@latest", "all/u.js", "u.js"),
        ("mapped", "mapped/dist/c.js", "dist/c.js"),
        ("modern", "modern/m.js", "m.js"),
        ("@acme/ui@3", "@acme/ui/dist/index.js", "dist/index.js"),
        ("@acme/ui@3/all", "@acme/ui/dist/index.js", "../dist/index.js"),
        ("broken", "broken/index.js", "index.js"),
    ],
)
def test_a_path_leads_to_the_file_that_a_package_cdn_would_serve(folder, path, file, entry):
    assert find_file(folder, path) == RoutedFile(folder / file, entry)


def test_asking_for_the_module_puts_that_field_first(folder):
    assert find_file(folder, "all", wants_module=True).entry == "m.js"


@pytest.mark.parametrize(
    "path", ["three", "@other/one.js", "", "../secret", "link", "escapes", "a\0", "x" * 999]
)
def test_what_is_not_in_the_folder_is_not_found(folder, path):
    assert find_file(folder, path) is None


def test_types_that_a_browser_insists_on_are_right(folder):
    kinds = ("mjs", "cjs", "wasm", "css", "json", "png", "unheard-of")
    assert [RoutedFile(folder / f"a.{kind}").content_type() for kind in kinds] == [
        *["text/javascript"] * 2,
        *("application/wasm", "text/css", "application/json", "image/png", "application/octet-stream"),
    ]


@pytest.mark.parametrize(("accept", "kind"), [("text/css,*/*;q=0.1", "text/css"), ("*/*", "text/javascript")])
def test_a_file_with_no_extension_has_the_type_that_is_asked_for(folder, accept, kind):
    assert RoutedFile(folder / "css2").content_type(accept) == kind
