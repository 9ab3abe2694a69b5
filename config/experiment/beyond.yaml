title: Beyond the papers
join: [beyond/table1, standard]
experiments: [beyond/noise, beyond/blur, beyond/faces]
