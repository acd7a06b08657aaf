//! Dependencies, targets, instructions and settings, anchored by name.

use crate::edits::edits;

const REQUIREMENTS: &str = "\
--index-url https://example.com/simple
Django>=4.2,<5  # long-term support
pytest-django==4.8
celery[redis]==5.3 ; python_version >= '3.9' \\
    --hash=sha256:aa
-e git+https://example.com/tool.git@v1#egg=tool
";

const PYPROJECT: &str = "\
[project]
dependencies = [
  \"httpx>=0.27\",
  \"typing_extensions\",
]
[dependency-groups]
dev = [\"ruff==0.6\", \"mypy\"]
";

const GO_MOD: &str = "\
module example.com/shop

go 1.22

require (
\tgithub.com/jackc/pgx/v5 v5.5.0
\tgolang.org/x/text v0.14.0 // indirect
)
";

const GEMFILE: &str = "\
source 'https://example.com'
ruby '3.2.2'
rails_version = '~> 7.1'
gem 'rails', rails_version
gem 'puma', '~> 6.0',
  require: false
group :test do
  gem 'rspec' # runner
end
";

const GEMSPEC: &str = "\
Gem::Specification.new do |spec|
  spec.version = '1.0'
  spec.add_dependency 'rack', '>= 2'
  spec.add_development_dependency('rake', '~> 13')
end
";

const GRADLE: &str = "\
plugins {
    id 'org.springframework.boot' version '3.2.0'
}
ext {
    jacksonVersion = '2.16'
}
android {
    defaultConfig { minSdk 24 }
}
dependencies {
    implementation 'com.google.guava:guava:33.0'
    implementation \"com.fasterxml:jackson:$jacksonVersion\"
    if (isCi) {
        testImplementation group: 'junit', name: 'junit', version: '4.13'
    }
    api('org.x:y:1') {
        exclude module: 'z'
    }
}
";

const GRADLE_KOTLIN: &str = "\
val ktor = \"2.3\"
dependencies {
    implementation(\"io.ktor:ktor-server:${ktor}\")
    implementation(libs.okhttp)
}
tasks.register<Copy>(\"bundle\") {
    into(\"dist\")
}
";

const CATALOG: &str = "\
[versions]
okhttp = \"4.12\"
[libraries]
http = { module = \"com.squareup:okhttp\", version.ref = \"okhttp\" }
";

const POM: &str = "\
<?xml version=\"1.0\"?>
<project>
  <version>1.0</version>
  <properties>
    <spring.version>6.1</spring.version>
  </properties>
  <dependencies>
    <dependency>
      <groupId>org.springframework</groupId>
      <artifactId>spring-core</artifactId>
      <version>${spring.version}</version>
    </dependency>
    <dependency>
      <groupId>junit</groupId><artifactId>junit</artifactId><version>4.13</version>
    </dependency>
  </dependencies>
</project>
";

const CSPROJ: &str = "\
<Project Sdk=\"Microsoft.NET.Sdk\">
  <PropertyGroup>
    <TargetFramework>net8.0</TargetFramework>
  </PropertyGroup>
  <PropertyGroup Condition=\"'$(Configuration)' == 'Release'\">
    <Optimize>true</Optimize>
  </PropertyGroup>
  <ItemGroup>
    <PackageReference Include=\"Newtonsoft.Json\" Version=\"13.0.3\" />
    <PackageReference Include=\"Serilog\" Version=\"3.1\" />
  </ItemGroup>
</Project>
";

const MAKEFILE: &str = "\
FLAGS := -q
ifdef CI
JOBS = 2
endif
.PHONY: test
test: build # all of them
\tpytest $(FLAGS) \\
\t  tests

\techo done
build:
\tcargo build
";

const JUSTFILE: &str = "\
port := \"8000\"

[linux]
serve host=\"localhost\": build
    uvicorn --port {{port}}

build:
    cargo build
";

const DOCKERFILE: &str = "\
# syntax=docker/dockerfile:1
ARG PYTHON=3.12
FROM python:${PYTHON} AS build
RUN pip install \\
    # the server
    uvicorn
FROM alpine:3.19
ENV PORT=8000 MODE=prod
RUN <<EOF
apk add curl
EOF
EXPOSE 8000
";

const INI: &str = "\
; tools
[flake8]
max-line-length = 100
ignore =
    E203
    W503

[options]
install_requires =
    attrs>=23
    click
";

edits! {
    requirement_bumped: REQUIREMENTS, "requirements.txt::django", "<5" => "<6", Changed;
    requirement_respaced: REQUIREMENTS, "requirements.txt::Django", ">=4.2,<5  # long-term" => " >= 4.2, <5 #", Fresh;
    requirement_beside_it_bumped: REQUIREMENTS, "requirements.txt::django", "4.8" => "4.9", Fresh;
    requirement_removed: REQUIREMENTS, "requirements.txt::pytest_django", "pytest-django==4.8\n" => "", Missing;
    requirement_swapped_for_another: REQUIREMENTS, "requirements.txt::django", "Django>" => "Flask>", Missing;
    package_swapped_for_another: "{\"dependencies\": {\"a\": \"1\"}}", "package.json::a", "\"a\"" => "\"b\"", Missing;
    requirement_given_another_hash: REQUIREMENTS, "requirements/base.txt::celery", ":aa" => ":bb", Changed;
    requirement_from_git_repinned: REQUIREMENTS, "dev-requirements.txt::tool", "@v1" => "@v2", Changed;
    pyproject_dependency_bumped: PYPROJECT, "pyproject.toml::httpx", "0.27" => "0.28", Changed;
    pyproject_dependency_beside_it_added: PYPROJECT, "pyproject.toml::project.dependencies.httpx", "  \"typing" => "  \"anyio\",\n  \"typing", Fresh;
    pyproject_group_bumped: PYPROJECT, "pyproject.toml::ruff", "0.6" => "0.7", Changed;
    go_module_bumped: GO_MOD, "go.mod::pgx", "v5.5.0" => "v5.6.0", Changed;
    go_module_replaced: GO_MOD, "go.mod::golang.org/x/text", "go 1.22\n" => "go 1.22\nreplace golang.org/x/text => ../text\n", Changed;
    go_module_made_direct: GO_MOD, "go.mod::golang.org/x/text", " // indirect" => "", Fresh;
    go_version_raised: GO_MOD, "go.mod::go", "1.22" => "1.23", Changed;
    gem_bumped_through_a_variable: GEMFILE, "Gemfile::rails", "7.1" => "7.2", Changed;
    gem_option_on_the_next_line: GEMFILE, "Gemfile::puma", "false" => "true", Changed;
    gem_requoted: GEMFILE, "Gemfile::puma", "'puma'" => "\"puma\"", Fresh;
    gem_in_another_group: GEMFILE, "Gemfile::rspec", ":test" => ":production", Changed;
    gemfile_ruby_raised: GEMFILE, "Gemfile::ruby", "3.2.2" => "3.3.0", Changed;
    gemspec_dependency_bumped: GEMSPEC, "shop.gemspec::rake", "13" => "14", Changed;
    gemspec_version_beside_it_raised: GEMSPEC, "shop.gemspec::rack", "1.0" => "1.1", Fresh;
    gradle_dependency_bumped: GRADLE, "build.gradle::guava", "33.0" => "33.1", Changed;
    gradle_dependency_beside_it_bumped: GRADLE, "build.gradle::com.google.guava:guava", "2.16" => "2.17", Fresh;
    gradle_version_variable_bumped: GRADLE, "build.gradle::jackson", "2.16" => "2.17", Changed;
    gradle_condition_changed: GRADLE, "build.gradle::junit", "isCi" => "isLocal", Changed;
    gradle_exclusion_changed: GRADLE, "build.gradle::org.x:y", "'z'" => "'w'", Changed;
    gradle_plugin_bumped: GRADLE, "build.gradle::org.springframework.boot", "3.2.0" => "3.3.0", Changed;
    gradle_setting_changed: GRADLE, "build.gradle::minSdk", "24" => "26", Changed;
    gradle_kotlin_variable_bumped: GRADLE_KOTLIN, "build.gradle.kts::ktor-server", "2.3" => "3.0", Changed;
    gradle_kotlin_task_changed: GRADLE_KOTLIN, "build.gradle.kts::bundle", "dist" => "out", Changed;
    gradle_catalog_version_bumped: CATALOG, "libs.versions.toml::libraries.http", "4.12" => "5.0", Changed;
    pom_dependency_bumped: POM, "pom.xml::junit", "4.13" => "4.14", Changed;
    pom_dependency_bumped_through_a_property: POM, "pom.xml::spring-core", "6.1" => "6.2", Changed;
    pom_dependency_laid_out_anew: POM, "pom.xml::junit:junit", "</groupId><art" => "</groupId>\n<!-- tests -->\n<art", Fresh;
    pom_own_version_raised: POM, "pom.xml::version", ">1.0<" => ">1.1<", Changed;
    csproj_framework_raised: CSPROJ, "Shop.csproj::TargetFramework", "net8.0" => "net9.0", Changed;
    csproj_package_bumped: CSPROJ, "Shop.csproj::Newtonsoft.Json", "13.0.3" => "13.0.4", Changed;
    csproj_package_beside_it_bumped: CSPROJ, "Shop.csproj::Newtonsoft.Json", "3.1" => "4.0", Fresh;
    csproj_condition_changed: CSPROJ, "Shop.csproj::Optimize", "Release" => "Debug", Changed;
    make_recipe_changed_after_a_blank_line: MAKEFILE, "Makefile::test", "done" => "ok", Changed;
    make_variable_of_the_recipe_changed: MAKEFILE, "Makefile::test", "-q" => "-x", Changed;
    make_other_target_changed: MAKEFILE, "Makefile::test", "cargo build" => "cargo check", Fresh;
    make_variable_appended_to: MAKEFILE, "Makefile::FLAGS", ".PHONY" => "FLAGS += -x\n.PHONY", Changed;
    make_condition_inverted: MAKEFILE, "Makefile::JOBS", "ifdef" => "ifndef", Changed;
    make_target_renamed: MAKEFILE, "Makefile::build", "build:" => "compile:", Moved;
    just_variable_of_the_recipe_changed: JUSTFILE, "justfile::serve", "8000" => "9000", Changed;
    just_attribute_changed: JUSTFILE, "justfile::serve", "linux" => "macos", Changed;
    just_other_recipe_changed: JUSTFILE, "justfile::serve", "cargo build" => "cargo check", Fresh;
    docker_base_image_bumped_through_an_argument: DOCKERFILE, "Dockerfile::FROM.python", "3.12" => "3.13", Changed;
    docker_second_base_image_bumped: DOCKERFILE, "Dockerfile::FROM", "3.19" => "3.20", Changed;
    docker_variable_changed: DOCKERFILE, "Dockerfile::ENV PORT", "PORT=8000" => "PORT=80", Changed;
    docker_variable_beside_it_changed: DOCKERFILE, "Dockerfile::PORT", "prod" => "dev", Fresh;
    docker_heredoc_changed: DOCKERFILE, "Dockerfile::RUN", "curl" => "wget", Changed;
    docker_stage_changed: DOCKERFILE, "Dockerfile::build", "uvicorn" => "gunicorn", Changed;
    docker_comment_changed: DOCKERFILE, "Dockerfile::build", "the server" => "to serve", Fresh;
    docker_port_added: DOCKERFILE, "Dockerfile::EXPOSE", "EXPOSE 8000\n" => "EXPOSE 8000\nexpose 9000\n", Changed;
    docker_syntax_changed: DOCKERFILE, "Dockerfile", "dockerfile:1" => "dockerfile:2", Changed;
    ini_value_changed: INI, "setup.cfg::flake8.max-line-length", "100" => "120", Changed;
    ini_value_respaced: INI, "tox.ini::max-line-length", " = 100" => "=100", Fresh;
    ini_continuation_changed: INI, "setup.cfg::ignore", "W503" => "W504", Changed;
    ini_requirement_bumped: INI, "setup.cfg::attrs", "23" => "24", Changed;
}
