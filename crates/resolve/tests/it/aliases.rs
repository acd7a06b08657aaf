//! The aliases of bundlers and runtimes.

use moorline_resolve::Relation;

use crate::project::Files;

macro_rules! cases {
    ($($case:ident: $specifier:literal with $config:literal;)*) => {$(
        #[test]
        fn $case() {
            let files = format!(
                "=== src/lib/text.js\nexport function slug() {{}}\n=== src/a.js\nimport {{ slug }} from '{}'\nslug()\n=== {}",
                $specifier, $config
            );
            let calls = Files::parse(&files).edges(Relation::Calls);
            assert_eq!(calls, ["src/a.js -> src/lib/text.js::slug"]);
        }
    )*};
}

cases! {
    vite_with_a_url: "@/lib/text" with "vite.config.js
export default { resolve: { alias: { vue: 'vue/dist', '@': fileURLToPath(new URL('./src', import.meta.url)) } } }";
    vite_with_a_list: "~/text" with r"vite.config.ts
export default { resolve: { alias: [{ find: /^~\//, replacement: `${__dirname}/src/lib/` }] } }";
    vite_from_the_root: "@lib/text" with "vite.config.mts\nconst alias = { '@lib': '/src/lib' }\nexport default { resolve: { alias } }";
    webpack_in_a_folder: "Lib/text" with "build/webpack.base.conf.js
const SOURCE = path.join(__dirname, '..', 'src')
module.exports = { resolve: { alias: { Lib: path.resolve(SOURCE, 'lib') } } }";
    webpack_for_one_file: "text" with "webpack.config.js\nmodule.exports = { resolve: { alias: { text$: __dirname + '/src/lib/text.js' } } }";
    webpack_with_modules: "lib/text" with "webpack.config.js\nmodule.exports = { resolve: { modules: ['node_modules', 'src'] } }";
    babel: "@lib/text" with r#".babelrc
{ "plugins": [["module-resolver", { "alias": { "@lib": "./src/lib" } }]] }"#;
    deno: "lib/text.js" with r#"deno.json
{ "imports": { "lib/": "./src/lib/" } }"#;
    sveltekit: "$lib/text" with "svelte.config.js\nexport default {}";
    sveltekit_with_its_own: "$utils/text" with "svelte.config.js\nexport default { kit: { alias: { '$utils/*': 'src/lib/*' } } }";
    nuxt: "~/lib/text" with "nuxt.config.ts\nexport default defineNuxtConfig({ srcDir: 'src' })";
    nuxt_from_the_root: "~~/src/lib/text" with "nuxt.config.ts\nexport default {}";
}

#[test]
fn an_alias_holds_only_in_its_own_project() {
    let files = Files::parse(
        "=== web/vite.config.js\nexport default { resolve: { alias: { '@': './src' } } }
=== web/src/text.js\nexport function slug() {}
=== admin/a.js\nimport { slug } from '@/text'\nslug()",
    );
    files.assert_edges(Relation::Calls, "");
}
